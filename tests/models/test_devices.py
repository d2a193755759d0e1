import pytest
import torch

from dajare_rl.errors import DajareError
from dajare_rl.models.devices import choose_device

BUILT = ["sm_75", "sm_80", "sm_90", "sm_100a", "compute_120"]


@pytest.mark.parametrize(
    ("card", "built", "works"),
    [((6, 1), BUILT, False), ((7, 0), BUILT, False), ((7, 5), BUILT, True), ((8, 9), BUILT, True),
     ((11, 0), BUILT, False), ((13, 0), BUILT, True), ((9, 4), ["gfx942"], True)],
)  # fmt: skip
def test_a_card_that_torch_has_no_kernels_for_is_passed_over(monkeypatch, card, built, works):
    answers = {"is_available": True, "device_count": 1, "get_arch_list": built, "get_device_capability": card}
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    assert choose_device().type == ("cuda" if works else "cpu")
    assert choose_device("cpu").type == "cpu"
    with pytest.raises(DajareError, match="finds 1 CUDA" if works else "no kernels"):
        choose_device("cuda:1" if works else "cuda")


@pytest.mark.parametrize("name", ["gpu", "", "cuda:-1", "cuda:01", "meta"])
def test_an_unknown_device_is_refused(name):
    with pytest.raises(DajareError, match="device must be"):
        choose_device(name)
