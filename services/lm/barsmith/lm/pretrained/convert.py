"""Turning a Hugging Face Llama checkpoint into the stored form: fused, calibrated int8 matrices."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor

from barsmith.common.arrays import pack_tokens
from barsmith.lm.pretrained.linear import quantise, read_tensor
from barsmith.lm.pretrained.llama import Llama
from barsmith.lm.pretrained.prefix_tree import PrefixTree
from barsmith.lm.pretrained.shape import Shape


def convert(checkpoint: Path, folder: Path, prompt: str, threads: int, on_matrix: Callable[[int, int], None]) -> None:
    """`prompt` is what the model reads before a verse, with `{topic}` in it. It starts the calibration text."""
    torch.set_num_threads(threads)
    for file in ("config.json", "tokenizer.json"):
        shutil.copyfile(checkpoint / file, folder / file)
    (folder / "prompt.txt").write_text(prompt, encoding="utf-8")
    config = json.loads((folder / "config.json").read_bytes())
    shape = Shape.from_config(config)
    original = partial(read_tensor, checkpoint / "model.safetensors")
    stored = {"embeddings": original("model.embed_tokens.weight")}

    # One pass does it all: each matrix is quantised as the calibration text reaches it.
    def calibrate(name: str, inputs: Tensor) -> Tensor:
        on_matrix(len(stored) // 3, 4 * shape.layers + 1)
        weight = _matrix(original, name, shape, config["tie_word_embeddings"])
        outputs = inputs if name == "head" else inputs @ weight.T
        parts = quantise(weight, inputs.pow(4).mean(0).pow(0.25))  # a softer peak than the maximum
        stored.update({f"{name}.{part}": tensor for part, tensor in parts._asdict().items()})
        return outputs

    verses = files(__package__).joinpath("calibration.txt").read_text(encoding="utf-8")
    tokens = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(prompt + verses).ids
    prefixes = [pack_tokens(tokens[:end]) for end in range(1, len(tokens) + 1)]
    llama = Llama(shape, stored["embeddings"], lambda name: partial(calibrate, name))
    llama.logits([(llama.new_attention(), PrefixTree(b"").feed(prefixes))])
    save_file(stored, folder / "weights.safetensors")


def _matrix(original: Callable[[str], Tensor], name: str, shape: Shape, tied: bool) -> Tensor:
    if name == "head":
        head = original("model.embed_tokens.weight" if tied else "lm_head.weight")
        return head.to(torch.float32, copy=True).mul_(original("model.norm.weight"))
    layer, part = name.split(".")

    def weight(module: str) -> Tensor:
        return original(f"model.layers.{layer}.{module}.weight").to(torch.float32, copy=True)

    if part == "attend":
        rotated = torch.cat([weight("self_attn.q_proj"), weight("self_attn.k_proj")])
        # Hugging Face pairs coordinate i of a head with i + half; side by side, they are a complex number.
        paired = rotated.unflatten(0, (-1, 2, shape.head_size // 2)).transpose(1, 2).flatten(0, 2)
        return torch.cat([paired, weight("self_attn.v_proj")]) * weight("input_layernorm")
    if part == "expand":
        return torch.cat([weight("mlp.gate_proj"), weight("mlp.up_proj")]) * weight("post_attention_layernorm")
    return weight("self_attn.o_proj" if part == "merge" else "mlp.down_proj")
