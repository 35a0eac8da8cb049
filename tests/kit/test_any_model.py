"""The kit on models that it was not written for."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from strands import Agent
from strands.models import BedrockModel
from strands.retry import ModelRetryStrategy
from strands.types.exceptions import ContextWindowOverflowException, ModelThrottledException
from strands.vended_plugins.cost_estimator import GenAIPricesEstimator, ModelPrice

from helpers import kit
from helpers.kit import CapReached, Meter, caps, metered, recorded, replayed, scripted
from tests.kit.stranger import Stranger
from tests.live.bedrock_server import BedrockServer

PRICE = ModelPrice(model_id="stranger-1", input_per_million=100, output_per_million=1000)
CALL_USD = 0.02  # The stranger's usual call, at that price.


class Verdict(BaseModel):
    breaking: bool


def agent(model, **options):
    return Agent(model=model, callback_handler=None, **options)


def failing(*errors):
    left = list(errors)

    def rule(request):
        if left:
            raise left.pop()
        return "ok"

    return rule


def test_the_sdk_takes_a_metered_model_for_the_one_inside():
    with BedrockServer(lambda request: "Hello.") as server:
        bare = BedrockModel(model_id=kit.SONNET, endpoint_url=server.url, region_name="eu-west-1")
        model = metered(bare)
        with Meter() as meter:
            results = [agent(each)("Hi.") for each in (bare, model)]
    assert server.requests[0] == server.requests[1]
    assert isinstance(model, BedrockModel) and model.model_info == bare.model_info
    prices = [GenAIPricesEstimator().estimate(result).total_usd for result in results]
    assert prices == [meter.usd] * 2 and meter.usd > 0
    assert repr(meter).endswith(f"(bedrock:{kit.SONNET}: at list prices)")


def test_settings_are_shared_with_the_model_inside_and_the_bill_follows_them():
    model = metered(bare := Stranger())
    model.update_config(model_id="stranger-2")
    with Meter() as meter:
        agent(model)("Hi.")
    assert bare.config["model_id"] == meter.calls[0].model == "stranger-2"


def test_a_models_id_is_not_a_model():
    with pytest.raises(TypeError, match="Pass a Strands model"):
        metered(kit.SONNET)


def test_metering_twice_bills_once(tmp_path):
    with Meter() as meter:
        agent(metered(recorded(metered(Stranger()), tmp_path / "r")))("Hi.")
        agent(metered(scripted("ok")))("Hi.")
    assert len(meter.calls) == 2


def test_the_sdks_retries_work_and_a_cured_failure_is_no_problem():
    model = metered(Stranger(failing(*[ModelThrottledException("Slow down.")] * 3)))
    twice = ModelRetryStrategy(max_attempts=2, initial_delay=0)
    with Meter() as lost, pytest.raises(ModelThrottledException):
        agent(model, retry_strategy=twice)("Hi.")
    with Meter() as cured:
        agent(model, retry_strategy=twice)("Hi.")
    assert (len(lost.problems), lost.tokens, cured.problems, cured.tokens) == (1, 0, [], 110)


def test_an_overflow_trims_the_history_live_and_in_a_replay(tmp_path):
    def talk(model, before_last=lambda: None):
        talker = agent(model)
        talker("One.")
        talker("Two.")
        before_last()
        talker("Three.")
        return [message["content"] for message in talker.messages]

    def overflow():
        bare.rule = failing(ContextWindowOverflowException("Too long."))

    live = talk(recorded(bare := Stranger(), tmp_path / "r"), overflow)
    assert len(live) < 6 and talk(replayed(tmp_path / "r")) == live


@pytest.mark.parametrize("wrap", [lambda model, path: metered(model), recorded])
def test_the_first_words_arrive_before_the_last_are_written(wrap, tmp_path):
    bare, finished_at_each_word = Stranger(), []

    def handler(data=None, **_):
        finished_at_each_word.extend([bare.finished] * bool(data))

    Agent(model=wrap(bare, tmp_path / "r"), callback_handler=handler)("Hi.")
    assert finished_at_each_word == [0, 0, 0]


def test_requests_at_once_get_separate_bills_in_tasks_and_in_threads():
    model = metered(Stranger(pause=0.01), price=PRICE)

    async def request(calls):
        with Meter() as meter:
            for _ in range(calls):
                await agent(model).invoke_async("Hi.")
        return meter.usd

    async def in_tasks():
        return await asyncio.gather(*map(request, [1, 2, 3]))

    with ThreadPoolExecutor(3) as pool:
        in_threads = list(pool.map(asyncio.run, map(request, [1, 2, 3])))
    assert asyncio.run(in_tasks()) == in_threads == pytest.approx([0.02, 0.04, 0.06])


def test_a_shared_pool_bills_whoever_submitted_the_work():
    model = metered(Stranger())
    with ThreadPoolExecutor(1) as pool:
        with Meter() as first:
            pool.submit(agent(model), "Hi.").result()
        pool.submit(agent(model), "Nobody's.").result()
        with Meter() as second:
            pool.submit(agent(model), "Hi.").result()
    assert len(first.calls) == len(second.calls) == 1


@pytest.mark.parametrize("max_tokens", [10, None])
def test_parallel_agents_pass_the_cap_by_less_than_one_call(max_tokens):
    bare = Stranger(pause=0.005)
    bare.update_config(max_tokens=max_tokens)
    model = metered(bare, price=PRICE)
    with Meter(cap_usd=0.11) as meter, ThreadPoolExecutor(20) as pool:
        errors = [
            done.exception() for done in [pool.submit(agent(model), "Hi.") for _ in range(20)]
        ]
    assert bare.sent == 6 and meter.usd == pytest.approx(6 * CALL_USD)
    assert sum(isinstance(error, CapReached) for error in errors) == 14


@pytest.mark.parametrize("model", [scripted("word " * 100), metered(Stranger())])
def test_the_cap_stops_a_script_and_a_model_with_no_price(model):
    with Meter(cap_usd=0.005) as meter, pytest.raises(CapReached, match=r"of \$0.005"):
        for _ in range(9):
            agent(model)("Hi.")
    assert len(meter.calls) == 3


def test_a_meter_apart_keeps_its_calls_to_itself_but_not_its_spending():
    with Meter(cap_usd=1e-9) as outer, Meter(apart=True) as inner, pytest.raises(CapReached):
        for _ in range(2):
            agent(scripted("ok"))("Hi.")
    assert (len(outer.calls), len(inner.calls)) == (0, 1)


@pytest.mark.parametrize("cap", [-1, float("nan"), "5"])
def test_a_bad_cap_is_refused(cap):
    with pytest.raises(ValueError, match="A cap is a number"):
        Meter(cap)


def test_a_reply_that_nobody_counted_takes_its_longest_from_the_cap():
    async def ask(model):
        return [item async for item in model.structured_output(Verdict, [])][-1]["output"]

    bare = Stranger()
    bare.update_config(max_tokens=1000)
    with Meter(cap_usd=5) as meter:
        assert asyncio.run(ask(metered(bare, price=PRICE))) == Verdict(breaking=True)
    assert meter.calls[0].estimated and meter.dollar_cap.spent > 1


@pytest.mark.parametrize("model", [scripted("ok", delay=60), metered(Stranger(pause=60))])
def test_stop_drops_the_call_in_flight_and_refuses_the_next(model):
    with Meter() as meter:
        threading.Timer(0.2, meter.stop).start()
        for _ in range(2):
            with pytest.raises(kit.Stopped):
                agent(model)("Hi.")
    assert len(meter.calls) == 1


def test_stop_ends_the_wait_before_a_retry():
    bare = Stranger(failing(ModelThrottledException("Slow down.")))

    def stop_once_throttled():
        while not meter.calls:
            time.sleep(0.01)
        meter.stop()

    with Meter() as meter:
        threading.Thread(target=stop_once_throttled, daemon=True).start()
        patient = ModelRetryStrategy(initial_delay=120)
        assert agent(metered(bare), retry_strategy=patient)("Hi.").stop_reason == "cancelled"
    assert bare.sent == 1


def test_a_second_recording_run_and_a_replay_are_free(tmp_path):
    bare, file = Stranger(), tmp_path / "run.jsonl"
    first = str(agent(recorded(metered(bare, price=PRICE), file))("Hi."))
    for model in (recorded(bare, file), replayed(file)):
        with Meter(cap_usd=0) as meter:
            assert str(agent(model)("Hi.")) == first
        assert meter.usd == pytest.approx(CALL_USD) and "nothing spent" in repr(meter)
    assert bare.sent == 1
    with pytest.raises(kit.NotRecorded):
        agent(replayed(file))("Something else.")


@pytest.mark.parametrize(
    ("text", "is_verdict"),
    [
        ('```json\n{"breaking": true}\n```', True),
        ('{"breaking": true}', True),
        ('```{"breaking": true}``` or ```{"breaking": false}```', False),
        ("It depends.", False),
    ],
)
def test_a_verdict_in_a_fence_counts_on_any_model(text, is_verdict):
    judge = agent(kit.constrained(scripted(text)), structured_output_model=Verdict)
    result = judge("Judge.", limits={"turns": 1})
    assert result.structured_output == (Verdict(breaking=True) if is_verdict else None)


costs_and_bounds = st.tuples(st.integers(0, 9), st.integers(0, 9), st.integers(0, 3))


@given(st.integers(0, 60), st.lists(costs_and_bounds, max_size=8))
def test_a_cap_neither_overspends_nor_refuses_early(limit, calls):
    cap, paid = caps.Cap(limit, ""), []

    async def call(cost, slack, steps):
        await caps.reserve({cap: cost + slack})
        for _ in range(steps):
            await asyncio.sleep(0)
        paid.append(cost)
        caps.settle({cap: cost + slack}, {cap: cost})

    async def run_all():
        await asyncio.gather(*(call(*arguments) for arguments in calls), return_exceptions=True)

    asyncio.run(run_all())
    assert not paid or sum(paid) < limit + max(paid)
    assert len(paid) == len(calls) or sum(paid) >= limit


def test_waiting_for_a_call_that_never_ends_does_not_hang():
    cap = caps.Cap(1, "", patience=0.1)
    asyncio.run(caps.reserve({cap: 5}))
    with pytest.raises(CapReached, match="have not finished"):
        asyncio.run(caps.reserve({cap: 5}))
