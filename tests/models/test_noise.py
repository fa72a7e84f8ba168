import numpy as np
import pytest
from scipy import stats

from finsilico.core.compiled import compiled
from finsilico.models import noise
from finsilico.models.arithmetic import from_bits
from finsilico.models.lanes import WIDTH, inlined, load, record, records, store
from finsilico.models.seeds import tank_keys

STEPS = 40_000
CONSECUTIVE = np.arange(WIDTH, dtype=np.uint64)  # the hardest keys for a counter-based generator


@inlined
def keep(out, step, generator, draw):
    for column in range(4):
        store(out, (generator, step, column), draw.normal[column])
    for column in range(2):
        store(out, (generator, step, 4 + column), draw.uniform[column])


@compiled
def fill(words, index, states, draws, bits):
    key, fish = (load(words, 0), load(words, 1)), record(states, 0)
    noise.seed_stream(fish, key, index)
    for row in range(bits.shape[1]):
        store(bits, (0, row), from_bits(noise.threefry(key, index, 0, row // 4)[row % 4]))
        store(bits, (1, row), from_bits(noise.next_word(fish)))
    for step in range(draws.shape[1]):
        keep(draws, step, 0, noise.draw(key, index, step, noise.TRACK))
        keep(draws, step, 1, noise.next_draw(fish, True))


def drawn(keys, steps=STEPS, fish=0, words=0):
    """Draws as [generator, step, four normal then two uniform, tank], and each generator's first words."""
    draws, bits = np.empty((2, steps, 6, WIDTH), np.float32), np.empty((2, words, WIDTH), np.float32)
    fill(np.array([keys & 0xFFFFFFFF, keys >> 32], np.uint32), fish, records(1, noise.STREAM), draws, bits)
    return draws.astype(float), bits.view(np.uint32)


def small_fast_chaotic(state, count, size, turn, right):
    (a, b, c, counter), mask = map(int, state), 2**size - 1
    for step in range(count):
        word = (a + b + counter + step) & mask
        a, b, c = b ^ (b >> right), (c + (c << 3)) & mask, ((c << turn | c >> (size - turn)) + word) & mask
        yield word


def test_threefry_gives_the_known_answer_of_its_authors():
    assert drawn(CONSECUTIVE, 0, words=4)[1][0, :, 0].tolist() == [0x531C7E4F, 0x39491EE5, 0x2C855A92, 0x3D6ABF9A]


def test_a_fishs_stream_is_numpys_generator_at_half_the_width():
    theirs = np.random.SFC64(1)
    assert list(small_fast_chaotic(theirs.state["state"]["state"], 100, 64, 24, 11)) == theirs.random_raw(100).tolist()
    counted, stream = drawn(CONSECUTIVE, 0, words=100)[1][..., 7]
    assert list(small_fast_chaotic(counted[4 * noise.SWIM :][:4], 100, 32, 21, 9)) == stream.tolist()


@pytest.fixture(scope="module", params=[0, 1], ids=["counter-based", "stream"])
def generator(request):
    return request.param


@pytest.fixture(scope="module")
def sample(generator):
    return drawn(CONSECUTIVE)[0][generator]


def test_normal_numbers_have_normal_moments_and_tails(sample):
    values = sample[:, :4].ravel()
    powers = np.cumprod(np.broadcast_to(values, (4, len(values))), axis=0).mean(axis=1)
    assert (abs(powers - [0, 1, 0, 3]) < 4 * np.sqrt(np.array([1, 2, 15, 96]) / len(values))).all()
    for limit in (2, 3, 4, 4.5):
        assert stats.binomtest(int((abs(values) > limit).sum()), len(values), 2 * stats.norm.sf(limit)).pvalue > 1e-4


def test_uniform_numbers_are_uniform_alone_and_in_successive_pairs(sample):
    for column in (4, 5):
        values = sample[:, column]
        assert stats.chisquare(np.histogram(values, 256, (0, 1))[0]).pvalue > 1e-4
        pairs = (values[::2] * 64).astype(int) * 64 + (values[1::2] * 64).astype(int)
        assert stats.chisquare(np.bincount(pairs.ravel())).pvalue > 1e-4


@pytest.mark.parametrize("transform", [np.asarray, np.square])
def test_draws_are_independent_across_tanks_channels_steps_fish_and_seeds(generator, sample, transform):
    others = [drawn(CONSECUTIVE, fish=1), drawn(tank_keys(WIDTH, 1)), drawn(tank_keys(WIDTH, 2))]
    columns = [sample, np.roll(sample[:, :, :4], 1, axis=0), *(draws[generator, :, :, :4] for draws, _ in others)]
    correlations = np.corrcoef(transform(np.hstack([each.reshape(len(sample), -1) for each in columns])).T)
    scores = correlations[np.triu_indices_from(correlations, 1)] * np.sqrt(len(sample))
    assert abs(scores).max() < 5.5
    assert scores.std() == pytest.approx(1, abs=0.03)


def test_the_first_draws_of_consecutive_keys_are_already_random(generator):
    first = np.hstack([drawn(CONSECUTIVE + WIDTH * batch, 1)[0][generator, 0] for batch in range(300)])
    assert stats.kstest(first[0], "norm").pvalue > 1e-4
    assert abs(np.corrcoef(first[0, 1:], first[0, :-1])[0, 1]) < 4 / np.sqrt(first.shape[1])
