"""Export the bundled GPT-2's trunk to ONNX without its weights. It needs `pip install onnx`."""

import io

import onnx
import torch
from transformers import GPT2Model

from dajare_rl.assets import MODELS, TRUNK_GRAPH


class Trunk(torch.nn.Module):
    """The attribute's name makes the graph's weights match those of model.safetensors."""

    def __init__(self) -> None:
        super().__init__()
        self.transformer = GPT2Model.from_pretrained(MODELS["base"], dtype=torch.float32, attn_implementation="eager")

    def forward(self, embeddings: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        output = self.transformer(
            inputs_embeds=embeddings, position_ids=positions, attention_mask=mask, use_cache=False
        )
        states: torch.Tensor = output.last_hidden_state
        return states


def main() -> None:
    exported = io.BytesIO()
    torch.onnx.export(
        Trunk().eval(),
        (torch.zeros(1, 5, 384), torch.arange(5)[None], torch.zeros(1, 1, 5, 5)),
        exported,  # type: ignore[arg-type]
        input_names=["embeddings", "positions", "mask"],
        dynamic_axes={"embeddings": {1: "nodes"}, "positions": {1: "nodes"}, "mask": {2: "nodes", 3: "nodes"}},
        opset_version=20,
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    for weight in model.graph.initializer:
        onnx.external_data_helper.set_external_data(weight, "given_at_load")
        weight.ClearField("raw_data")
    for node in model.graph.node:
        node.ClearField("doc_string")  # It would hold this machine's paths.
    TRUNK_GRAPH.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
