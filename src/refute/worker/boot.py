"""The script that starts a worker: `python boot.py JOB INCOMING OUTGOING`.

It is copied to stand beside the worker package, which is renamed `_refute_worker` there.
"""

import gc
import importlib
import sys

if __name__ == "__main__":
    gc.disable()  # Until the project's code is about to run: starting makes little garbage.
    # The worker's own bytecode goes into the scratch folder, whatever the user's setting.
    unwritten, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    job = importlib.import_module(f"_refute_worker.{sys.argv[1]}")
    messaging = importlib.import_module("_refute_worker.channel")
    sys.dont_write_bytecode = unwritten

    channel = messaging.Channel(int(sys.argv[2]), int(sys.argv[3]))
    while "ahead" in (greeting := channel.receive()):
        channel.send({"loaded": job.load_ahead()})
    if greeting.pop("version") != messaging.VERSION:
        sys.exit("refute and its worker speak different versions")
    job.main(channel, greeting)
