import pytest
import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from dajare_rl.adversarial.ascent import SENTENCE, unit
from dajare_rl.adversarial.bases import project, regularized_loss
from dajare_rl.adversarial.substitutes import likely_words, nearest_words
from dajare_rl.models.language_model import LanguageModel

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def base():
    return LanguageModel.load("base")


def shift_for(slopes, embeddings, mask, substitutes, epsilon):
    """The perturbation that a linear loss receives."""
    seen = []

    def loss_of(x):
        seen.append(x.detach())
        return (x * slopes).sum()

    regularized_loss(loss_of, embeddings, mask, substitutes, epsilon)
    return seen[-1] - embeddings


def test_each_sentence_moves_up_its_gradient_by_epsilon_and_padding_stays():
    slopes = torch.tensor([[[3.0, 0], [0, -4]], [[0, 1e-3], [9, 9]]])
    shift = shift_for(slopes, torch.full((2, 2, 2), 2.0), torch.tensor([[1, 1], [1, 0]]), None, epsilon=5)
    torch.testing.assert_close(shift, torch.tensor([[[6.0, 0], [0, -8]], [[0, 10], [0, 0]]]))


def test_a_word_moves_only_in_the_span_of_its_substitutes():
    """The first word's directions are not orthogonal, and one comes twice. The second word has only itself."""
    embeddings = torch.ones(1, 2, 3)
    directions = torch.tensor([[[[1.0, 0, 0], [2, 2, 0], [1, 0, 0]], [[0, 0, 0]] * 3]])
    shift = shift_for(torch.tensor([3.0, 4, 12]), embeddings, torch.ones(1, 2), 1 + directions, epsilon=5)
    torch.testing.assert_close(shift, torch.tensor([[[3.0, 4, 0], [0, 0, 0]]]), atol=5e-3, rtol=0)


def test_the_projection_agrees_with_least_squares():
    gradient, directions = torch.randn(2, 3, 16), torch.randn(2, 3, 4, 16) + 1
    expected = directions.mT @ torch.linalg.lstsq(directions.mT, gradient[..., None]).solution
    torch.testing.assert_close(project(gradient, directions), expected[..., 0], atol=5e-3, rtol=0)


@pytest.mark.parametrize(("scale", "expected"), [(1, [0.6, 0.8]), (1e-30, [0.6, 0.8]), (0, [0, 0])])
def test_unit_length_survives_a_vanishing_gradient(scale, expected):
    assert unit(scale * torch.tensor([[[3.0, 4]]]), 2, SENTENCE).flatten().tolist() == pytest.approx(expected)


def test_both_passes_draw_one_dropout_and_the_search_leaves_no_gradient():
    model = torch.nn.Sequential(torch.nn.Linear(4, 32), torch.nn.Dropout(0.5))
    losses = []

    def loss_of(x):
        losses.append(model(x).square().mean())
        return losses[-1]

    total = regularized_loss(loss_of, torch.randn(2, 3, 4), torch.ones(2, 3), None, 1e-3)
    assert losses[0] < total < losses[1] < 1.002 * losses[0]
    assert model[0].weight.grad is None


def test_neighbours_go_by_cosine_and_skip_the_word_itself_and_control_tokens():
    vectors = torch.tensor([[1, 0], [1, 0], [9, 1], [1, 0.5], [-1, 0]])
    first, second = nearest_words([[0, 1], [4]], vectors, control=[0], k=2)
    assert first.tolist() == [[0, 0], [2, 3]] and second.tolist() == [[3, 2]]


def guesses(text, tokenizer, language_model, k=3):
    tokens = tokenizer([text], return_offsets_mapping=True, verbose=False)
    (rows,) = likely_words([text], tokens, tokenizer, language_model, k, CPU)
    return [tokenizer.convert_ids_to_tokens(row) for row in rows.tolist()]


def test_guesses_follow_the_text_so_far_and_leave_out_the_word_itself(base):
    tokenizer = base.format.tokenizer
    assert tokenizer.tokenize("友達がギターを弾いている") == ["友達", "が", "ギター", "を", "弾い", "ている"]
    assert "弾い" in guesses("男性がギターを食べている", tokenizer, base)[4]
    assert {"演奏", "弾き"} & set(own := guesses("友達がギターを弾いている", tokenizer, base, k=5)[4])
    assert "弾い" not in own


def test_guesses_are_carried_over_to_another_tokenizer(base):
    letters = ["[UNK]", *"男性がギターを食べている弾演吹持"]
    backend = Tokenizer(models.WordLevel({letter: index for index, letter in enumerate(letters)}, unk_token="[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    rows = guesses(
        "男性がギターを食べている", PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]"), base
    )
    assert len(rows) == 12 and rows[7][0] == "弾"
    assert not any("[UNK]" in row for row in rows)


def test_words_past_the_language_models_reach_get_no_substitutes(base):
    rows = guesses("猫が" * 130, base.format.tokenizer, base)
    assert "猫" not in rows[254] and rows[256] == ["猫"] * 3
