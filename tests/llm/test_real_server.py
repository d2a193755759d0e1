"""`transformers serve` on loopback, with a tiny model that has learned one reply by heart."""

import os
import socket
import subprocess
import sys

import pytest
import torch
from transformers import AutoTokenizer, GPT2LMHeadModel

from dajare_rl.errors import DajareError
from dajare_rl.llm.baseline import rewrite
from dajare_rl.llm.config import LLMConfig

PUN = "布団が吹っ飛んだ。"


def teach(source, folder):
    tokenizer, model = AutoTokenizer.from_pretrained(source), GPT2LMHeadModel.from_pretrained(source)
    tokenizer.chat_template = "<s>"  # Its context is too short for the instructions.
    reply = tokenizer.encode(f'{{"id": 1, "rewrite": "{PUN}"}}', add_special_tokens=False)
    ids = torch.tensor([[tokenizer.bos_token_id, *reply, tokenizer.eos_token_id]])
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(80):
        optimizer.zero_grad()
        model(ids, labels=ids).loss.backward()
        optimizer.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def test_a_real_server(tiny_folder, tmp_path):
    teach(tiny_folder, model := tmp_path / "model")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(model), "--device", "cpu"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as server:
        try:
            # The client's retries wait for the server to start.
            settings = {"url": f"http://127.0.0.1:{port}/v1", "model": str(model), "retries": 20}
            settings |= {"cache": tmp_path / "cache.sqlite", "concurrency": 1}
            # The model answers only the first item of a request, so the second has to be asked again.
            assert rewrite(LLMConfig(**settings, options={"max_tokens": 60}), ["布団だ。", "毛布だ。"]) == [PUN, PUN]
            with pytest.raises(DajareError, match="cut at its token limit"):
                rewrite(LLMConfig(**settings, options={"max_tokens": 4}), ["布団だ。"])
        finally:
            server.kill()
