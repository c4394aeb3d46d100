from pathlib import Path

import onnx
import pytest

MODELS = Path(__file__).resolve().parents[2] / "examples/models"


@pytest.fixture
def llama() -> Path:
    return MODELS / "llama.onnx"


@pytest.fixture
def unet() -> Path:
    return MODELS / "unet.onnx"


@pytest.fixture
def parse():
    """A model from the text of its graph."""
    return lambda text: onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 18, "acme": 1]> g {text}')
