"""`barsmith serve`."""

from typing import Annotated

import typer

from barsmith.cli.options import Json, Server
from barsmith.cli.output import print_json, print_note

app = typer.Typer()


@app.command()
def serve(
    services: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SERVICE]...", help="corpus, rhyme, lm, generator or evaluator. All by default."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="For gRPC; 0 picks a free one.")] = 50051,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    metrics_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="For Prometheus. By default, the gRPC port plus 1000."),
    ] = None,
    as_json: Json = False,
    server: Server = None,
) -> None:
    """Serves the named services on one port, with health, reflection and metrics.

    The others are found at --server, or BARSMITH_<SERVICE>_SERVER, or BARSMITH_SERVER.
    """
    import logging

    import uvloop

    from barsmith.common.serving import Listening, serve_until_stopped
    from barsmith.common.settings import SERVICES, Settings

    def announce(listening: Listening) -> None:
        if as_json:
            print_json(listening._asdict())
        print_note(f"Serving {', '.join(listening.services)} on {listening.address}, metrics at {listening.metrics}")
        if not listening.is_loopback:
            print_note("Anyone who can reach this address can read, change and remove its corpora and models.")

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    settings = Settings.from_environment(server=server)
    uvloop.run(serve_until_stopped(services or SERVICES, settings, host, port, metrics_port, announce))
