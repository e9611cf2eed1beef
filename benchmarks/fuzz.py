"""A seeded fuzzer for our own parsers, under time and memory limits. Linux only.

    python benchmarks/fuzz.py [TARGET…] [--seconds 20] [--seed 1]

A failure is an unexpected exception, a violated invariant, an exceeded limit or a crash. The shortest case of
each kind is written to runs/fuzz, and the exit status is 1.
"""

import argparse
import multiprocessing
import random
import resource
import signal
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz_targets import TARGETS

FAILURES_DIRECTORY = Path(__file__).resolve().parents[1] / "runs" / "fuzz"
CASE_SECONDS = 1  # Of CPU.
ADDRESS_SPACE = 2 << 30
CPU_GRACE_SECONDS = 20  # Beyond the run's CPU time, for native code that ignores the timer.


def generate_case(target, seed, number):
    return target.generate_case(random.Random(f"{seed}:{number}"))


def record_failure(name, kind, case, detail):
    file, text = FAILURES_DIRECTORY / f"{name} {kind}.txt", f"{case!r}\n\n{detail}"
    if not file.exists() or len(text.encode()) < file.stat().st_size:
        file.write_text(text, "utf-8")


def raise_timeout(*_):
    raise TimeoutError(f"more than {CASE_SECONDS} s of CPU")


def run_cases(name, target, options, number, cpu_seconds):
    """Runs in a child process, which the limits may kill. `number` and `cpu_seconds` outlive it."""
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (options.seconds + CPU_GRACE_SECONDS,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, raise_timeout)
    before = cpu_seconds.value
    while cpu_seconds.value < options.seconds:
        number.value += 1
        case = generate_case(target, options.seed, number.value)
        signal.setitimer(signal.ITIMER_PROF, CASE_SECONDS)
        try:
            target.check_case(case)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in Rust is no `Exception`.
            signal.setitimer(signal.ITIMER_PROF, 0)
            frame = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__} in {Path(frame.filename).stem}.{frame.name}"
            record_failure(name, kind, case, traceback.format_exc(limit=-8))
        signal.setitimer(signal.ITIMER_PROF, 0)
        cpu_seconds.value = before + time.process_time()


def fuzz_target(name, options, directory):
    """How many cases ran."""
    target, forking = TARGETS[name](directory), multiprocessing.get_context("fork")
    number, cpu_seconds = forking.RawValue("q"), forking.RawValue("d")
    while cpu_seconds.value < options.seconds:
        child = forking.Process(target=run_cases, args=(name, target, options, number, cpu_seconds))
        child.start()
        child.join()
        if child.exitcode:
            record_failure(name, f"exit {child.exitcode}", generate_case(target, options.seed, number.value), "")
            cpu_seconds.value += CASE_SECONDS
    return number.value


def main(options):
    FAILURES_DIRECTORY.mkdir(parents=True, exist_ok=True)
    failure_count = 0
    for name in options.targets or TARGETS:
        for file in FAILURES_DIRECTORY.glob(f"{name} *"):
            file.unlink()
        with TemporaryDirectory() as directory_name:
            cases = fuzz_target(name, options, Path(directory_name))
        failures = sorted(FAILURES_DIRECTORY.glob(f"{name} *"))
        print(f"{name}: {cases:,} cases, {len(failures)} failures", *failures, sep="\n  ", flush=True)
        failure_count += len(failures)
    return bool(failure_count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=20, help="of CPU for each target")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.targets) - TARGETS.keys():
        parser.error(f"there is no target {min(unknown)}")
    sys.exit(main(options))
