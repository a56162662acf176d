import typer

app = typer.Typer(help="Reads lyrics into corpora, and manages them.", no_args_is_help=True)
