import numpy as np
import pytest
import torch
from safetensors.torch import save

from dajare_rl.assets import PROMPTS, TACT
from dajare_rl.cli import main
from dajare_rl.errors import DajareError
from dajare_rl.japanese.tact import Tact
from dajare_rl.training.tact.student import Student, encode
from dajare_rl.training.tact.training import read_examples


@pytest.fixture
def examples(tmp_path):
    folder = tmp_path / "examples"
    folder.mkdir()
    for path in (TACT / "examples").iterdir():
        (folder / path.name).write_text("\n".join(path.read_text("utf-8").splitlines()[:2]), "utf-8")
    return folder


def test_numpy_and_torch_give_the_same_logits(tmp_path):
    torch.manual_seed(0)
    student, texts = Student().eval(), ["猫", "祖母が昨夜亡くなりました", "死ぬほどおいしい!"]
    torch.nn.init.normal_(student.runs)
    (tmp_path / "weights").write_bytes(save(student.state_dict()))
    expected = student(list(map(encode, texts))).detach().numpy()
    np.testing.assert_allclose(Tact(tmp_path / "weights").logits(texts), expected, atol=1e-4)


def test_the_command_learns_its_examples(examples, tmp_path):
    corpus, output = tmp_path / "corpus.txt", tmp_path / "tact.safetensors"
    corpus.write_text("\n".join(PROMPTS.read_text("utf-8").splitlines()[:20]), "utf-8")
    options = {"output": output, "examples": examples, "corpus": f"[{corpus}]", "sentences": 10, "epochs": 30}
    assert main(["train-tact", *(f"--{name}={value}" for name, value in options.items())]) == 0
    lines = [(examples / f"{name}.txt").read_text("utf-8").splitlines()[0] for name in ("death", "war", "light")]
    assert Tact(output).topics(lines) == ["death", "war", None]


def test_a_topic_without_examples_is_named(examples):
    (examples / "war.txt").write_text("war\n", "utf-8")
    with pytest.raises(DajareError, match=r"war\.txt holds no Japanese"):
        read_examples(examples)
