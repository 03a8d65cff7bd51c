"""Run by torchrun: the first process takes longer over its examples than `ddp_timeout` allows."""

import os
import sys
import time
from pathlib import Path

import tiny
import torch

import warraq
from warraq.training.processes import own_share_first

TIMEOUT = 4


class SlowTrainer(warraq.DiacritizationTrainer):
    def prepare_examples(self, rows):
        time.sleep((TIMEOUT + 2) * (self.args.process_index == 0))
        (folder / f"order-{self.args.process_index}").write_text(str(own_share_first(4)))
        return super().prepare_examples(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / f"ready-{os.environ['RANK']}").touch()
    while len(list(folder.glob("ready-*"))) < 2:  # imports take uneven time
        time.sleep(0.05)
    args = warraq.DiacritizationTrainingArguments(folder, ddp_timeout=TIMEOUT)
    SlowTrainer(tiny.diacritizer(prefix_tokens=0), args, train_dataset=[{"text": tiny.VOWELLED[0]}])
    torch.distributed.all_reduce(processes := torch.ones(1))
    assert processes == 2
    torch.distributed.destroy_process_group()  # threads that outlive the interpreter abort it
