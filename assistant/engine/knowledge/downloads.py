"""Downloads a model in a process of its own, which no answer and no exit waits for.

`hf_hub_download` starts again from nothing after an interruption, so the transfer is made here.
The files go where it would put them, and those that it has already put there are used.
"""

import hashlib
import json
import logging
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

# A hub that sends nothing for this long is taken to be down.
STALL_SECONDS = 30
_RETRY_SECONDS = 300
_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """One revision of a model on the Hugging Face Hub."""

    repository: str
    revision: str
    # Each file's SHA-256, by name.
    files: dict[str, str]
    size: int


class Download:
    def __init__(self, model: Model) -> None:
        from huggingface_hub import constants

        self._model = model
        root = Path(constants.HF_HUB_CACHE, f"models--{model.repository.replace('/', '--')}")
        self.folder = root / "snapshots" / model.revision
        self._unfinished = root / "downloading"
        self._failure = self._unfinished / "failure.txt"
        self._lock = self._unfinished / "lock"
        self._process: subprocess.Popen[bytes] | None = None
        self._next_start = 0.0
        self._reported = ""

    def done(self) -> bool:
        return all((self.folder / name).exists() for name in self._model.files)

    def start(self) -> None:
        """Returns at once, and says how far the download is. A failed one is tried again later."""
        from huggingface_hub import is_offline_mode

        if is_offline_mode():
            raise OSError("it is not downloaded, and HF_HUB_OFFLINE is set.")
        self._unfinished.mkdir(parents=True, exist_ok=True)
        self._report()
        if time.monotonic() >= self._next_start and not self._running():
            self._next_start = time.monotonic() + _RETRY_SECONDS
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, json.dumps(asdict(self._model))],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            threading.Thread(target=self._process.wait, daemon=True).start()

    def wait(self, patience: float) -> None:
        """Until the download ends, or nothing has arrived for `patience` seconds."""
        received, since = 0, time.monotonic()
        while self._running() and time.monotonic() - since < patience:
            time.sleep(_POLL_SECONDS)
            if (now := self._received()) != received:
                received, since = now, time.monotonic()
                self._report()
        if not self.done():
            raise OSError(self._last_failure() or "the download has stalled.")

    def run(self) -> None:
        """The work of the other process. If one is already at it, this one leaves."""
        with suppress(Timeout), FileLock(self._lock, timeout=2):
            self._failure.unlink(missing_ok=True)
            try:
                for name, checksum in self._model.files.items():
                    if not (self.folder / name).exists():
                        self._fetch(name, checksum)
            except Exception as error:  # The network, the hub and the disk all differ.
                reason = str(error).partition("\n")[0] or type(error).__name__
                self._failure.write_text(reason, encoding="utf-8")

    def _fetch(self, name: str, checksum: str) -> None:
        part = self._unfinished / checksum
        part.touch()
        while _sha256(part) != checksum:
            before = part.stat().st_size
            try:
                self._receive(name, part)
            except Exception:
                if part.stat().st_size <= before:
                    raise
                continue
            if _sha256(part) != checksum:
                part.unlink()
                raise OSError(f"{name} arrived with the wrong checksum.")
            break
        self.folder.mkdir(parents=True, exist_ok=True)
        part.replace(self.folder / name)

    def _receive(self, name: str, part: Path) -> None:
        """Adds the rest of a file to the part that is already here."""
        from huggingface_hub import constants, get_session, hf_hub_url
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        url = hf_hub_url(self._model.repository, name, revision=self._model.revision)
        rest = {"Range": f"bytes={part.stat().st_size}-", "Accept-Encoding": "identity"}
        timeout = max(STALL_SECONDS, constants.HF_HUB_DOWNLOAD_TIMEOUT)
        with get_session().stream(
            "GET", url, headers=build_hf_headers() | rest, timeout=timeout, follow_redirects=True
        ) as response:
            if response.status_code == 416:  # There is no more, so the checksum decides.
                return
            response.raise_for_status()
            with part.open("ab" if response.status_code == 206 else "wb") as file:
                file.writelines(response.iter_bytes())

    def _running(self) -> bool:
        if self._process and self._process.returncode is None:
            return True
        with suppress(Timeout), FileLock(self._lock, timeout=0):
            return False
        return True

    def _received(self) -> int:
        total = 0
        for name, checksum in self._model.files.items():
            for path in (self.folder / name, self._unfinished / checksum):
                with suppress(FileNotFoundError):
                    total += path.stat().st_size
        return total

    def _last_failure(self) -> str:
        with suppress(FileNotFoundError):
            return self._failure.read_text(encoding="utf-8")
        return ""

    def _report(self) -> None:
        """At every tenth of the way, and after a failure."""
        model, failure = self._model, self._last_failure()
        percent = 10 * (10 * self._received() // model.size)
        message = f"Downloading {model.repository} in the background: {percent}% of "
        message += f"{model.size / 1e6:.0f} MB." + (failure and f" The last try failed: {failure}")
        if message != self._reported:
            _log.warning("%s", message)
        self._reported = message


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


if __name__ == "__main__":
    Download(Model(**json.loads(sys.argv[1]))).run()
