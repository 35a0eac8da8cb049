"""From a provider's exception to its cause and cure. `doctor` and the lessons share these."""

import os
import re
from dataclasses import dataclass

from strands.types.exceptions import ContextWindowOverflowException, RetryableModelException

from helpers.errors import CourseError
from helpers.kit import SONNET, ModelError
from helpers.kit.errors import Refused

_SECRETS = (
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "OPENAI_API_KEY",
    "OLLAMA_API_KEY",
)


class CallFailed(CourseError, ModelError):
    """A call to a real model failed."""


class CallRefused(CallFailed, Refused):
    """It was never sent."""


class PassingFault(CallFailed, RetryableModelException):
    """Waiting may cure it, so the agent's `ModelRetryStrategy` tries again."""


class PromptTooLong(CallFailed, ContextWindowOverflowException):
    """The agent's conversation manager drops old messages, if there are any, and tries again."""


class ModelTimeout(CallFailed):
    """The provider may still charge for it."""


class BadReply(Exception):
    """What is wrong with a reply that the provider's client took for a good one."""


@dataclass(frozen=True)
class Fault:
    signs: str  # A regex over the names and messages of the exception and those behind it.
    cause: str
    cure: str | dict[str, str]  # By provider, where they differ.
    raises: type[CallFailed] = CallFailed


TOO_LONG = Fault(
    r"ContextWindowOverflow|exceeds the available context size",
    "The prompt does not fit the context of {model}.",
    {
        "ollama": "Raise COURSE_CONTEXT_TOKENS (Ollama gives no more than the model was trained "
        "for), or choose a model with a longer context.",
        "openai": "Choose a model with a longer context. For Ollama choose ollama:{model}, "
        "which can ask for one.",
        "": "Choose a model with a longer context.",
    },
    PromptTooLong,
)
BROKE_OFF = Fault(
    r"ModelStreamError|ResponseStreamingError|IncompleteRead|incomplete chunked|ChecksumMismatch"
    r"|BadReply: no finish reason",
    "The reply from {model} broke off midway.",
    "Run it again. What had arrived is on the bill, as an estimate.",
)
TIMED_OUT = Fault(
    r"ReadTimeout|ModelTimeout",
    "{model} went silent for too long.",
    "Run it again, choose a faster model, or raise COURSE_TIMEOUT_SECONDS.",
    ModelTimeout,
)
UNREACHABLE = Fault(
    r"Connect(ion)?(Closed|Timeout)?Error|ConnectTimeout|RemoteProtocolError|ReadError"
    r"|UnsupportedProtocol|InvalidURL",
    "The server for {model} is down or cannot be reached.",
    {
        "bedrock": "Check your network and proxy, and that AWS_REGION has Bedrock.",
        "ollama": "Start it with `ollama serve`, or correct OLLAMA_HOST.",
        "openai": "Check your network; for a local server, start it or correct OPENAI_BASE_URL.",
    },
)
UNKNOWN = Fault(
    "",
    "The call to {model} failed.",
    "The course does not know this error; the server's own words follow.",
)

# The first that matches wins.
FAULTS = (
    Fault(
        r"BadReply: not a model's reply|JSONDecodeError|validation error for ChatResponse",
        "The server for {model} answered, but not as a model does.",
        "Check OPENAI_BASE_URL or OLLAMA_HOST, and that no proxy or sign-in page is in the way.",
    ),
    Fault(
        r"BadReply: stopped by",
        "The provider's filter stopped the reply from {model} before its end.",
        "Reword the prompt, or choose another model.",
    ),
    Fault(
        r"error parsing tool call|BadReply: malformed|ModelErrorException",
        "{model} wrote a tool call or a reply that its server could not read.",
        "Run it again, or choose a model that is better with tools.",
        PassingFault,
    ),
    Fault(
        r"requires more (system|gpu) memory|out of memory",
        "{model} does not fit the server's memory.",
        "Choose a smaller model, lower COURSE_CONTEXT_TOKENS, or close other programs.",
    ),
    Fault(
        r"insufficient_quota|(status|error) code: 402|INVALID_PAYMENT_INSTRUMENT",
        "The account behind {model} has no credit or no valid way to pay.",
        "See to it on the provider's billing page, or go back to the stand-in.",
    ),
    Fault(
        r"tokens per day",
        "The account's daily quota for {model} is used up.",
        "Choose another model or region, or ask for more in Service Quotas.",
    ),
    Fault(
        r"Throttl|RateLimitError|status code: 429",
        "Calls to {model} are being throttled.",
        "Wait a minute, choose another model or region, or ask the provider for a higher quota.",
        raises=PassingFault,
    ),
    TOO_LONG,
    Fault(
        r"NoCredentialsError|PartialCredentialsError|NoAuthTokenError",
        "No AWS credentials were found.",
        "Run `aws configure` or `aws sso login`, or set AWS_PROFILE or AWS_BEARER_TOKEN_BEDROCK. "
        "To use an EC2 instance's role, set AWS_EC2_METADATA_DISABLED=false.",
    ),
    Fault(
        r"ProfileNotFound|ConfigParseError",
        "The AWS profile cannot be read.",
        "Set AWS_PROFILE to one that `aws configure list-profiles` shows.",
    ),
    Fault(
        r"ExpiredToken|UnrecognizedClient|InvalidClientTokenId|InvalidSignature|SSO\w*Error"
        r"|TokenRetrievalError|CredentialRetrievalError|AuthenticationError|status code: 401"
        r"|API Key is valid|Invalid API Key|token has expired",
        "The credentials for {model} are wrong or have expired.",
        {
            "bedrock": "Run `aws sso login` or `aws configure`, or set new keys.",
            "": "Set a valid key in OPENAI_API_KEY or OLLAMA_API_KEY, whichever you use. A key "
            "is sent only over https, or to this machine.",
        },
    ),
    Fault(
        r"InvalidRegionError",
        "That is not the name of an AWS region.",
        "Set AWS_REGION to one such as us-east-1.",
    ),
    Fault(
        r"use case details|FTUFormNotFilled",
        "This account has not yet asked for access to {model}.",
        "Submit Anthropic's use case form in the Bedrock console's model catalogue, once.",
    ),
    Fault(
        r"AccessDenied|PermissionDeniedError",
        "These credentials have no access to {model}.",
        {
            "bedrock": "Have your role allowed bedrock:InvokeModelWithResponseStream on the model "
            "and its inference profile, and aws-marketplace:Subscribe for the account's first "
            "call; or choose a model you may use.",
            "": "Allow the model for this key, or choose another.",
        },
    ),
    Fault(
        r"on-demand throughput",
        "{model} can be called only through an inference profile.",
        "Put the profile's prefix before the id, as in bedrock:global.{model} or "
        "bedrock:us.{model}. `aws bedrock list-inference-profiles` shows your region's.",
    ),
    Fault(
        r"(does not|doesn't) support (tools|tool use)|tool.choice.* requires",
        "{model} does not support tools, which the lessons need.",
        "Choose a model that does: docs/models.md recommends some.",
    ),
    Fault(
        r"model identifier is invalid|ResourceNotFound|NotFoundError|status code: 404"
        r"|invalid model",
        "The provider has no model called {model}.",
        {
            "bedrock": "Check the id, and that its prefix (us., eu., global.) suits your region: "
            f"`aws bedrock list-inference-profiles` shows them. One is bedrock:{SONNET}.",
            "ollama": "Run `ollama pull {model}`, or choose a name from `ollama list`.",
            "openai": "Check the name, and that OPENAI_BASE_URL, if you set it, ends in /v1.",
        },
    ),
    Fault(
        r"maximum tokens you requested|max_(completion_)?tokens is too large",
        "{model} cannot write replies as long as the course allows.",
        "Lower COURSE_MAX_TOKENS.",
    ),
    TIMED_OUT,
    BROKE_OFF,
    UNREACHABLE,
    Fault(
        r"ServiceUnavailable|InternalServer|InternalFailure|ModelNotReady|status code: 50[0234]",
        "The server for {model} is overloaded or failing.",
        "Try again in a few minutes, or choose another model or region.",
        raises=PassingFault,
    ),
)


def diagnose(error: BaseException) -> Fault:
    # An OpenAI error's `body` has its type and code, which its message may lack.
    signs = "\n".join(f"{_named(link)} {getattr(link, 'body', '')}" for link in _chain(error))
    return next((f for f in FAULTS if re.search(f.signs, signs, re.IGNORECASE)), UNKNOWN)


def explain(fault: Fault, choice: str, where: str, error: BaseException | None) -> CallFailed:
    provider, _, model = choice.partition(":")
    cure = fault.cure if isinstance(fault.cure, str) else fault.cure.get(provider) or fault.cure[""]
    detail = ", ".join(filter(None, [where, _servers_words(error) if error else ""]))
    return fault.raises(f"{fault.cause} {cure}".format(model=model), detail and f"({detail})")


def _servers_words(error: BaseException) -> str:
    error = next((link for link in _chain(error) if isinstance(link, BadReply)), error)
    said = _named(error)
    if (body := getattr(error, "body", None)) and str(body) not in said:
        said += f" {body}"
    said = said.partition("The Canonical String")[0]  # AWS goes on to quote the session token.
    for name in _SECRETS:  # Notebooks get shared, outputs and all.
        if len(secret := os.environ.get(name, "").strip()) >= 8:
            said = said.replace(secret, f"<{name}>")
    return " ".join(said.split())[:400]


def _chain(error: BaseException) -> list[BaseException]:
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return chain


def _named(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
