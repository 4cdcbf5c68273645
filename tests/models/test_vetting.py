"""A model's files may describe it, and may not ask for code."""

import json
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.models.vetting import check_model_files


def model_with(name, content):
    Path("model/1_Dense").mkdir(parents=True)
    Path("model/modules.json").write_text('[{"path": ""}, {"path": "1_Dense"}]')
    Path("model", name).write_text(json.dumps(content))
    return Path("model")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sentence_bert_config.json", {"model_args": {"weights_only": False}}),
        ("sentence_bert_config.json", {"processor_kwargs": {"trust_remote_code": True}}),
        ("sentence_bert_config.json", {"tokenizer_name_or_path": "another/model"}),
        ("config.json", {"attn_implementation": "someone/kernel"}),
        ("config.json", {"sentence_transformers": {"activation_fn": "torch.utils.anything"}}),
        ("1_Dense/config.json", {"activation_function": "custom.Activation"}),
    ],
)
def test_options_that_load_code_are_refused(name, content):
    with pytest.raises(WorkbenchError, match="could run code"):
        check_model_files(model_with(name, content), "model")


def test_usual_options_pass():
    content = {
        "model_args": {"torch_dtype": "float16"},
        "activation_function": "torch.nn.modules.activation.Tanh",
        "attn_implementation": "sdpa",
    }
    assert check_model_files(model_with("1_Dense/config.json", content), "model") is None
