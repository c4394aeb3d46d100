"""Exports published models with optimum, as their users do. usage: exports.py FOLDER [NAME...]

It needs optimum-onnx, onnxruntime-genai and PyTorch, and downloads the weights from Hugging Face. The other scripts here read FOLDER.
"""

import subprocess
import sys
from pathlib import Path

import torch
from optimum.exporters.onnx import main_export
from transformers import masking_utils
from transformers.models.mimi import modeling_mimi

EXPORTS = {
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", "text-generation"),
    "smollm2-cached": ("HuggingFaceTB/SmolLM2-135M-Instruct", "text-generation-with-past"),
    "distilgpt2": ("distilbert/distilgpt2", "text-generation"),
    "distilgpt2-cached": ("distilbert/distilgpt2", "text-generation-with-past"),
    "whisper": ("openai/whisper-tiny", "automatic-speech-recognition-with-past"),
    "whisper-plain": ("openai/whisper-tiny", "automatic-speech-recognition"),
    "wav2vec2": ("facebook/wav2vec2-base-960h", "automatic-speech-recognition"),
    "dinov2": ("facebook/dinov2-small", "feature-extraction"),
    "t5": ("google-t5/t5-small", "text2text-generation-with-past"),
    "detr": ("facebook/detr-resnet-50", "object-detection"),
}


class Method(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, name: str) -> None:
        super().__init__()
        self.model, self.name = model, name

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        return getattr(self.model, self.name)(signal, return_dict=False)[0]


def export_mimi(folder: Path) -> None:
    """optimum has no export of it. torch.export needs its padding in integers, and the mask gets the window of its config."""

    def pad_in_integers(layer: modeling_mimi.MimiConv1d, x: torch.Tensor, padding_cache: None = None) -> torch.Tensor:
        (size,), (stride,), (gap,) = layer.conv.kernel_size, layer.conv.stride, layer.conv.dilation
        amounts = (size - 1) * gap + 1 - stride, (x.shape[-1] + stride - 1) // stride * stride - x.shape[-1]
        return layer.conv(torch.nn.functional.pad(x, amounts, layer.pad_mode))

    modeling_mimi.MimiConv1d.forward = pad_in_integers
    modeling_mimi.create_causal_mask = lambda **given: masking_utils.create_sliding_window_causal_mask(
        **given | {"position_ids": None}
    )
    model = modeling_mimi.MimiModel.from_pretrained("kyutai/mimi", attn_implementation="eager").eval()
    folder.mkdir(parents=True, exist_ok=True)
    for name, signal in ("decode", torch.zeros(1, 8, 20, dtype=torch.int64)), ("encode", torch.randn(1, 1, 38407)):
        torch.onnx.export(Method(model, name), (signal,), folder / f"{name}r.onnx", dynamic_shapes=({2: "time"},))


def export_int4(folder: Path) -> None:
    """As language models are published for onnxruntime: with fused attention, and weights of four bits."""
    words = ["-m", EXPORTS["smollm2"][0], "-o", folder, "-c", folder / "cache", "-p", "int4", "-e", "cpu"]
    builder = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
    subprocess.run([*builder, *words, "--extra_options", "hf_token=false"], check=True)


for name in sys.argv[2:] or [*EXPORTS, "mimi", "smollm2-int4"]:
    if name == "mimi":
        export_mimi(Path(sys.argv[1], name))
    elif name == "smollm2-int4":
        export_int4(Path(sys.argv[1], name))
    else:
        main_export(EXPORTS[name][0], Path(sys.argv[1], name), EXPORTS[name][1], do_validation=False)
