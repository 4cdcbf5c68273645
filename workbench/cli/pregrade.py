"""Have a chat model grade the systems' pooled results, into a file of its own.

workbench pregrade current new.run --model NAME --endpoint http://localhost:11434/v1 -o model.toml

Stop it at any time. The same command goes on, and asks only for the grades that are missing.
Exit status: 0 if every pair has a grade, 1 if some have none.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from workbench.cli import options
from workbench.cli.handout import open_delegation
from workbench.cli.output import print_json, print_rows, progress, warn
from workbench.errors import WorkbenchError
from workbench.passages.span import is_nowhere
from workbench.pregrading.cache import AssessmentCache
from workbench.pregrading.grader import Grader, Question
from workbench.pregrading.job import PregradingJob
from workbench.pregrading.output import ModelFile
from workbench.pregrading.prompt import MAX_BYTES, Prompt, cut
from workbench.project import Project
from workbench.project.corpus import same_place
from workbench.project.experiments import check_outside_corpus
from workbench.remote.chat import MAX_TOKENS, ChatModel, UnusableReplyError
from workbench.remote.endpoint import POOL_SIZE, READ_SECONDS, Endpoint, is_named
from workbench.session.delegation import Delegation
from workbench.text import count, printable

JOBS = 8
_BYTES_PER_TOKEN = 4  # roughly, for English
_SHOWN_FAILURES = 3


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    positive = options.positive
    add("systems", metavar="SYSTEM", nargs="*", help="default: current")
    add("--model", metavar="NAME", required=True, help="as the endpoint calls it")
    add("-o", "--output", type=Path, metavar="FILE", help="TOML (default: --model-judgments)")
    add("--depth", type=positive, default=10, metavar="N", help="results pooled (default: 10)")
    add("--unjudged", action="store_true", help="leave out the pairs that have a grade")
    add("--prompt", type=Path, metavar="FILE", help="your own, with {{query}} and {{document}}")
    add("--dry-run", action="store_true", help="show a prompt and the amount of text; send nothing")
    add("--retry", action="store_true", help="ask again where the model's reply gave no grade")
    add("--jobs", type=positive, default=JOBS, metavar="N", help=f"at once (default: {JOBS})")
    add(
        "--max-bytes",
        type=positive,
        default=MAX_BYTES,
        metavar="N",
        help=f"of a document's text (default: {MAX_BYTES})",
    )
    add("--max-tokens", type=positive, metavar="N", help=f"of a reply (default: {MAX_TOKENS})")
    add("--timeout", type=_seconds, metavar="S", help=f"for a reply (default: {READ_SECONDS})")
    options.add_format(parser)
    options.add_corpus(parser)
    options.add_judgments(parser)
    options.add_setting(parser)


def main(args: Namespace) -> int:
    project = options.load_project(args)
    args.output = args.output or project.judgments.model_judgments
    _check(args, project)
    named = is_named(args.endpoint) or not args.dry_run
    endpoint = Endpoint(args.endpoint, args.timeout) if named else None
    delegation = open_delegation(project)
    prompt = Prompt(delegation.grading.scale, args.prompt)
    file = ModelFile(args.output, args.model, prompt) if args.output else None
    pool = _questions(args, project, delegation, prompt)

    with ExitStack() as stack:
        cache = None
        if endpoint:
            cache = AssessmentCache(endpoint.url, args.model, args.max_tokens)
            stack.callback(cache.close)
        job = PregradingJob(pool, file, cache, retry=args.retry)
        asked = job.to_ask
        if cut_short := sum(question.is_cut for question in asked):
            warn(
                f"For {count(cut_short, 'pair')}, the model reads only the document's first "
                f"{args.max_bytes:,} bytes. If its context has room, raise --max-bytes."
            )
        if args.dry_run or not (endpoint and cache):
            _print_plan(job, args)
            return 0
        grader = Grader(ChatModel(endpoint, args.model, args.max_tokens), cache, args.jobs)
        try:
            with progress("Grading") as step:
                job.run(grader, step)
        except (KeyboardInterrupt, WorkbenchError):
            warn(f"Graded so far: {job.graded:,} of {len(pool):,} pairs. Run it again to go on.")
            raise
    _print_outcome(job, len(asked), args)
    return 1 if job.failures else 0


def _check(args: Namespace, project: Project) -> None:
    if not args.model.strip():
        raise WorkbenchError("--model needs a name.")
    if args.jobs > POOL_SIZE:
        raise WorkbenchError(f"--jobs may be at most {POOL_SIZE}.")
    if not project.corpus.given:
        raise WorkbenchError("a model needs the documents' text. Name them with --corpus.")
    if not args.output:
        if not args.dry_run:
            raise WorkbenchError("name a file for the grades, as in -o judgments/model.toml.")
        return
    check_outside_corpus(project, args.output)
    # An existing file is checked by what it holds.
    if not args.output.exists() and same_place(args.output, project.judgments.graded_file):
        raise WorkbenchError("this is where your own grades go. Name another file.", args.output)


def _questions(
    args: Namespace, project: Project, delegation: Delegation, prompt: Prompt
) -> list[Question]:
    systems = options.open_systems(project, args.systems or ["current"])
    pool = delegation.pool(systems, args.depth, needs_text=True)
    pairs = pool.unjudged() if args.unjudged else pool.pairs()
    pairs = [pair for pair in pairs if not is_nowhere(pair.doc_id)]
    documents = delegation.documents(pair.doc_id for pair in pairs)
    texts = {doc_id: delegation.text_of(document) for doc_id, document in documents.items()}
    if blank := [pair for pair in pairs if not texts.get(pair.doc_id)]:
        example = blank[0].doc_id
        message = f"The corpus has no text for {count(len(blank), 'pair')}, such as {example!r}."
        if len(blank) == len(pairs):
            raise WorkbenchError(f"{message} Check --corpus and --id-field.")
        warn(f"{message} They are left out.")
    sent = {doc_id: cut(text, args.max_bytes) for doc_id, text in texts.items()}
    return [
        Question(
            prompt,
            delegation.queries[query_id],
            documents[doc_id],
            sent[doc_id],
            len(texts[doc_id]),
        )
        for query_id, doc_id in pairs
        if texts.get(doc_id)
    ]


def _print_plan(job: PregradingJob, args: Namespace) -> None:
    asked = job.to_ask
    example = (asked or job.pool)[0].message if job.pool else ""
    characters = sum(len(question.message) for question in asked)
    tokens = sum(len(q.message.encode(errors="replace")) for q in asked) // _BYTES_PER_TOKEN
    plan = {"pairs": len(job.pool), "graded": job.graded, "requests": len(asked)}
    plan |= {"characters": characters, "tokens": tokens}
    if args.format == "json":
        print_json({**plan, "prompt": example})
    elif args.format == "tsv":
        print_rows("tsv", list(plan), [list(plan.values())])
    else:
        print(printable(example, lines=True))
        if job.failed:
            left_out = count(len(job.failed), "pair")
            print(f"Left out without --retry: {left_out} whose reply gave no grade.")
        print(
            f"{count(len(job.pool), 'pair')}, of which {job.graded:,} have this model's grade. "
            f"The rest take {count(len(asked), 'request')}\n"
            f"with {count(characters, 'character')}, or about {count(tokens, 'token')}. "
            "Nothing was sent."
        )


def _print_outcome(job: PregradingJob, requests: int, args: Namespace) -> None:
    failed = job.failed
    reasons = Counter(str(error) for _, error in failed)
    for reason, times in reasons.most_common(_SHOWN_FAILURES):
        warn(f"No grade for {count(times, 'pair')}: {reason}")
    if failed:
        has_unusable = any(isinstance(error, UnusableReplyError) for _, error in failed)
        remedy = "Add --retry to ask again." if has_unusable else "Run it again to ask for them."
        warn(f"In all, {count(len(failed), 'pair')} got no grade. {remedy}")
    outcome = {
        "pairs": len(job.pool),
        "graded": job.graded,
        "asked": requests,
        "failed": len(failed),
    }
    if args.format == "json":
        failures = [
            {"query_id": question.query.id, "doc_id": question.document.id, "error": str(error)}
            for question, error in failed
        ]
        print_json({"model": args.model, "file": str(args.output), **outcome, "failures": failures})
    elif args.format == "tsv":
        print_rows("tsv", list(outcome), [list(outcome.values())])
    elif job.graded:
        graded = f"{job.graded:,} of {count(len(job.pool), 'pair')}"
        print(printable(f"{graded} are model-labelled in {args.output}, by {args.model}."))
        print(printable(f"To use them beside your own grades, add --model-judgments {args.output}"))


def _seconds(text: str) -> float:
    seconds = float(text)
    if not 0 < seconds <= 86_400:
        raise ArgumentTypeError(f"must be above 0 and at most 86,400, not {text!r}")
    return seconds
