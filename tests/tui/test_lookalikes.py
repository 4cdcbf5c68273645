from tests.tui.driving import opened


async def test_results_with_one_title_are_told_apart():
    films = {
        "a": {"title": "Dune", "text": "desert", "year": 1984},
        "b": {"title": "Dune", "text": "desert", "year": 2021},
        "c": {"title": "Tremors", "text": "desert", "year": 1990},
    }
    async with opened(films) as user:
        await user.keys("desert")
        assert "year 1984" in user.screen and "year 2021" in user.screen
        assert "year 1990" not in user.screen
