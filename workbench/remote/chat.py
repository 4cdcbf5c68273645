"""Asking a chat model one question, in the dialect that its server accepts."""

import re
import time
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from workbench.errors import WorkbenchError
from workbench.remote.endpoint import Endpoint, RejectedError, TooLongError

MAX_TOKENS = 1_000
MAX_REASONING_TOKENS = 8_000  # a reasoning model's cap counts its reasoning too
# Some servers leave a cached prefix out of their count, so a small count proves nothing.
_SMALLEST_CONTEXT = 1_000
_OPTIONAL = ("max_tokens", "temperature")
_THINKING_ENDS = re.compile(r"</think(?:ing)?>")


class UnusableReplyError(WorkbenchError):
    """The server answered, but with nothing that can be used."""


class _Part(Struct):
    type: str = ""
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class ChatModel:
    """One model at an endpoint. Threads share it, and what it learns of the server's dialect."""

    def __init__(self, endpoint: Endpoint, name: str, max_tokens: int | None = None) -> None:
        self.endpoint = endpoint
        self.name = name
        self._max_tokens = max_tokens
        self._refused: set[str] = set()  # parameters that the server has turned down

    def ask(self, prompt: str, sleep: Callable[[float], object] = time.sleep) -> str:
        """The model's whole answer, without its thinking."""
        while True:
            body = self._body(prompt)
            try:
                completion = self.endpoint.post("/chat/completions", body, _Completion, sleep)
            except TooLongError:
                raise
            except RejectedError as error:
                named = [name for name in _OPTIONAL if name in body and name in error.reason]
                if not named:
                    raise
                self._refused.update(named)
            else:
                self._check_all_was_read(prompt, completion)
                return self.endpoint.credentials.redacted(_answer(completion))

    def _body(self, prompt: str) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.name,
            "messages": [{"role": "user", "content": prompt}],
            "stream": False,
        }
        # Ollama reads only max_tokens, and samples unless it is told not to. OpenAI's reasoning
        # models refuse both parameters by name.
        if "max_tokens" in self._refused:
            body["max_completion_tokens"] = self._max_tokens or MAX_REASONING_TOKENS
        else:
            body["max_tokens"] = self._max_tokens or MAX_TOKENS
        if "temperature" not in self._refused:
            body["temperature"] = 0
        return body

    def _check_all_was_read(self, prompt: str, completion: _Completion) -> None:
        """Ollama cuts a long prompt silently. It shows as fewer tokens than there are words."""
        tokens = (completion.usage and completion.usage.prompt_tokens) or 0
        if _SMALLEST_CONTEXT <= tokens < len(prompt.split()):
            message = f"the server cut the prompt to {tokens:,} tokens."
            raise TooLongError(message, self.endpoint.url, message)


def _answer(completion: _Completion) -> str:
    if not completion.choices:
        raise UnusableReplyError("the reply holds no answer.")
    choice = completion.choices[0]
    if choice.finish_reason == "length":
        raise UnusableReplyError("the reply was cut off. Allow more with --max-tokens.")
    if choice.finish_reason == "content_filter":
        raise UnusableReplyError("the server's content filter stopped the reply.")
    content = choice.message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    # The opening tag may be missing, since some chat templates put it in the prompt.
    answer = _THINKING_ENDS.split(content)[-1].strip()
    if not answer or answer.startswith("<think"):
        raise UnusableReplyError("the reply holds no answer.")
    return answer
