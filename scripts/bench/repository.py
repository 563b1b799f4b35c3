"""Checking many packages in one run, beside a shell loop that checks each."""

from .measure import Job, Setup, measure, print_header, print_row, run_once
from .render import write_package

PACKAGES = 1_000
LOOP = 'for package in "$1"/*; do "$0" render "$package" --check || exit; done'


def report(setup: Setup) -> None:
    repository, krm = setup.scratch / "repository", setup.ours / "krm"
    for number in range(PACKAGES):
        write_package(repository / f"package-{number}", 10, "image: {}".format)
    render = Job([krm, "render", "--recursive", repository])
    run_once(render.command, render.stdin)

    one_run, loop = measure(setup, Job([*render.command, "--check"]), Job(["bash", "-c", LOOP, krm, repository]))
    print_header("Check", "Wall ms", "A shell loop's", "Ratio")
    print_row(f"{PACKAGES:,} packages of 10", one_run.wall_ms, loop.wall_ms, loop.wall_ms / one_run.wall_ms)
