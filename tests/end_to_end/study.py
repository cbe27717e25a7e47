"""A study folder, driven through the commands that users type."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil
import yaml

# Fewer repeats of the same steps, so that a whole run fits in a test.
QUICK = {
    "decision_regions": {
        "sweep": {"metrics": ["euclidean", "manhattan"], "seeds": 2, "sample_size": 400}
    },
    "onset_generalization": {"horizons": [4], "sampling": {"folds": 5}},
    "treatment_variation": {
        "clustering": {"bootstraps": 10, "sample": 300},
        "models": {"sample": 600},
    },
}
STAYS = "patient_id,stay_id,admitted,discharged,age,sex\n" + "".join(
    f"p{n},s{n},0,48,60,F\n" for n in range(8)
)
TREATMENTS = "stay_id,treatment,start\ns1,norepinephrine,10\n"


@dataclass
class Study:
    folder: Path
    programs: Path = Path(sys.executable).parent
    source: Path | None = None
    """Of another release."""

    def init(self, parameters=None):
        self.folder.mkdir(exist_ok=True)
        self.command("equipoise", "init", ".")
        (self.folder / "conf/local/parameters.yml").write_text(yaml.safe_dump(parameters or {}))
        return self

    def command(self, program, *arguments, succeeds=True):
        """Everything that the command printed."""
        done = subprocess.run(
            [self.programs / program, *arguments],
            **self._options(),
            stdout=subprocess.PIPE,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def run(self, *arguments, succeeds=True):
        return self.command("kedro", "run", *arguments, succeeds=succeeds)

    def start(self, program, *arguments, **options):
        return subprocess.Popen([self.programs / program, *arguments], **self._options(), **options)

    @contextmanager
    def serve(self, program, *arguments):
        """A server on a free loopback port. Yields its address."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = self.start(program, *arguments, "--port", str(port))
        try:
            for _ in range(600):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert server.poll() is None, f"{program} ended before it served"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            if server.poll() is None:
                for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                    process.kill()
            server.wait()

    @property
    def reporting(self):
        return self.folder / "data/08_reporting"

    def table(self, name):
        return pd.read_csv(self.reporting / f"{name}.csv")

    def result(self, name):
        return pd.read_parquet(self.folder / f"data/07_model_output/{name}.parquet")

    def report(self):
        return (self.reporting / "report.html").read_text(encoding="utf-8")

    def files(self):
        """Each file with its modification time."""
        return {file: file.stat().st_mtime_ns for file in self.folder.rglob("*") if file.is_file()}

    def runs(self):
        """The MLflow runs, oldest first."""
        import mlflow

        client = mlflow.MlflowClient(f"sqlite:///{self.folder / 'mlflow.db'}")
        experiment = client.get_experiment_by_name("equipoise").experiment_id
        return client.search_runs([experiment], order_by=["start_time"])

    def environment(self):
        """This process's, without what would send a run to the developer's own MLflow store."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("MLFLOW", "KEDRO"))}
        if self.source:
            kept["PYTHONPATH"] = str(self.source)
        return kept | {"PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}"}

    def _options(self):
        return {"cwd": self.folder, "env": self.environment(), "stderr": subprocess.STDOUT}


def write_site(folder, **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text)


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".gitignore")
    return {file.relative_to(folder): file.read_bytes() for file in files}


def taken_by_git(folder):
    subprocess.run("git init -q && git add -A", shell=True, cwd=folder, check=True)
    return set(subprocess.check_output(["git", "ls-files"], cwd=folder, text=True).splitlines())


def steps_run(output):
    """The steps that a run's progress lines name, as `pipeline: step`."""
    return [line.partition("] ")[2] for line in output.splitlines() if line.startswith("[")]


@contextmanager
def browser_page():
    """A page in headless Chromium, and the addresses beyond this machine that it asked for."""
    from playwright.sync_api import sync_playwright

    outside = []

    def keep_local(route):
        if route.request.url.startswith(("http://127.0.0.1:", "file:")):
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.set_default_timeout(90_000)
        page.route("**/*", keep_local)
        yield page, outside
        browser.close()
