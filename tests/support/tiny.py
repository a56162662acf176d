"""A Llama checkpoint small enough to build on the spot. Its weights are random, so it tries every wrong token."""

from importlib.resources import files

from barsmith.common.settings import Settings
from barsmith.lm.catalog import Catalog


def write_checkpoint(folder):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM

    songs = sorted(files("barsmith.corpus").joinpath("starter").iterdir(), key=lambda song: song.name)
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        [song.read_text(encoding="utf-8") for song in songs],
        vocab_size=3000,
        special_tokens=["<|im_start|>", "<|im_end|>"],
        show_progress=False,
    )
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.15,
        tie_word_embeddings=True,
    )
    model = LlamaForCausalLM(config)
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))


def store_checkpoint(checkpoint, home, name):
    return Catalog(Settings(str(home))).add_pretrained(name, checkpoint, source="tests", report=lambda *_: None)
