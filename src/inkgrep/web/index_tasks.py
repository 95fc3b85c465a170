"""The tasks that the owner can start on an index. Each function queues one, with messages in everyday words."""

import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

from inkgrep.errors import InkgrepError, ScanError
from inkgrep.export.jobs import Format
from inkgrep.index import Index
from inkgrep.indexing.summary import Summary
from inkgrep.language.plurals import counted
from inkgrep.page import Page
from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text
from inkgrep.sources.remote import Remote
from inkgrep.store.collections import Collection
from inkgrep.web.task_queue import StoppedError, Task, TaskQueue

POLL_SECONDS = 0.2
# With -P, nothing is imported from the working folder.
ADAPT = (sys.executable, "-P", "-m", "inkgrep", "adapt")


def _name(source: Source | Collection) -> str:
    """For a task's title, which any reader may see: a host without its password, or a name without its path."""
    if isinstance(source, Remote):
        return urlsplit(source).netloc.rpartition("@")[2]
    return as_text(source.resolve().name if isinstance(source, Path) else source.name)


def _outcome(summary: Summary) -> str:
    remarks = (
        (len(summary.skipped), "file", "{} could not be read."),
        (summary.passed_over.total(), "file", "Passed over {} of other kinds."),
        (len(summary.unfetched), "file", "Passed over {} with pages on the web: add each by itself to download those."),
        (len(summary.withdrawn), "page", "Removed {} that the archive no longer lists."),
        (len(summary.detached), "note", "The writing under {} is gone: see Saved."),
    )
    read = f"Read {counted(summary.pages, 'page')}." if summary.pages else "No page needed reading."
    return " ".join([read, *(remark.format(counted(count, noun)) for count, noun, remark in remarks if count)])


def add(tasks: TaskQueue, index: Index, sources: Sequence[Source | Collection]) -> Task:
    shown = ", ".join(map(_name, sources))

    def work(task: Task) -> str:
        def report(summary: Summary) -> None:
            task.summary = summary
            task.message = "Counting the words." if summary.uncounted else ""
            task.report(summary.done, summary.total)

        summary = index.add(*sources, on_progress=report, stop=task.stopping)
        if summary.stopped:
            raise StoppedError
        if not summary.files and not summary.skipped:
            kinds = ", ".join(suffix for suffix, _ in summary.passed_over.most_common(3) if suffix)
            raise ScanError(f"there are no scans in {shown}" + (f", only files such as {kinds}" if kinds else ""))
        return _outcome(summary)

    return tasks.start("index", f"Reading {shown}", work)


def describe(tasks: TaskQueue, index: Index, spreadsheet: Path) -> Task:
    def work(task: Task) -> str:
        unmatched = index.add(metadata=spreadsheet).unmatched
        return f"{counted(len(unmatched), 'row')} named no scan in the index." if unmatched else "Done."

    return tasks.start("describe", f"Taking catalogue data from {as_text(spreadsheet.name)}", work)


def remove(tasks: TaskQueue, index: Index, title: str, paths: Sequence[Source | Collection]) -> Task:
    return tasks.start("remove", title, lambda task: f"Removed {counted(len(index.remove(*paths)), 'file')}.")


def export(tasks: TaskQueue, index: Index, name: str, pages: Callable[[], Sequence[Page]], format: Format) -> Task:
    """`pages` is asked when the task's turn comes, since an earlier task may still be adding some."""

    def work(task: Task) -> str:
        folder = tasks.folder()
        try:
            exported = index.export(out := folder / "files", format, task.checkpoint, pages(), copy_images=True)
            causes = [f"{path.name}: {cause}" for path, cause in exported.skipped.items()]
            if not exported.written:
                raise ScanError(f"nothing could be exported. {' '.join(causes[:1])}")
            file = folder / f"{name.replace('/', '-')}-{format}.zip"
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for path in exported.written:
                    archive.write(path, as_text(path.relative_to(out).as_posix()))
                if causes:
                    archive.writestr("left out.txt", as_text("\n".join(causes)))
        finally:
            shutil.rmtree(folder / "files", ignore_errors=True)
        task.file = file
        left_out = f" {counted(len(causes), 'scan')} had to be left out, which the ZIP lists." if causes else ""
        return f"{counted(len(exported.written), 'file')}.{left_out}"

    return tasks.start("export", f"Exporting {name}", work)


def adapt(tasks: TaskQueue, index: Index, minutes: float) -> Task:
    """It runs in a child process, which can be ended at any moment, and gives back torch's memory when it ends."""

    def work(task: Task) -> str:
        before = index.snapshot().model_name
        command = [*ADAPT, "--index", str(index.folder), "--minutes", str(minutes)]
        reason = _run_child(task, command, round(60 * minutes))
        is_kept = index.snapshot().model_name != before
        return f"{reason} {'The pages were read again, which can be undone.' if is_kept else 'Nothing was changed.'}"

    return tasks.start("adapt", "Adapting to the hands", work)


def _run_child(task: Task, command: Sequence[str], seconds: int) -> str:
    """Returns its output. Its last line of standard error is the task's message, and its progress is the time."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as child:

        def listen() -> None:
            for line in child.stderr or ():
                task.message = line.strip().removeprefix("inkgrep: ") or task.message

        (listener := Thread(target=listen)).start()
        start = time.monotonic()
        try:
            while child.poll() is None:
                task.checkpoint(min(round(time.monotonic() - start), seconds), seconds)
                time.sleep(POLL_SECONDS)
        finally:
            child.terminate()
            listener.join()
        if child.returncode:
            raise InkgrepError(task.message if child.returncode > 0 else "it was killed, perhaps for lack of memory")
        return child.stdout.read().strip() if child.stdout else ""


def undo_adaptation(tasks: TaskQueue, index: Index) -> Task:
    def work(task: Task) -> str:
        index.undo_adaptation()
        return "The earlier readings are back."

    return tasks.start("adapt", "Undoing the adaptation", work)
