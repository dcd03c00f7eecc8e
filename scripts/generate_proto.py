"""Write the Python code for bot.proto. With --check, only say whether it is current."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "sdk/arena_sdk/_proto"


def generate() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
        outputs = [f"--python_out={folder}", f"--pyi_out={folder}"]
        subprocess.run([*protoc, *outputs, "arena/v1/bot.proto"], check=True)
        return {path.name: path.read_bytes() for path in Path(folder).rglob("bot_pb2.*")}


def main() -> None:
    for name, content in generate().items():
        if "--check" not in sys.argv:
            (TARGET / name).write_bytes(content)
        elif (TARGET / name).read_bytes() != content:
            sys.exit(f"{name} is out of date. Run: make generate")


if __name__ == "__main__":
    main()
