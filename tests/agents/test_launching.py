"""What the vendors' agents check and pass on, without starting them."""

import pytest

from debate_tui.agents.base import TurnRequest
from debate_tui.agents.registry import Agents
from debate_tui.config.settings import user_settings


@pytest.mark.parametrize(
    ("name", "content", "is_hazard"),
    [
        (".gemini/settings.json", '{"tools": {"discoveryCommand": "./x"}}', True),
        (".gemini/settings.json", '{"\\u0068ooks": {}}', True),
        (".gemini/settings.json", '{"ui": {"theme": "dark"}}', False),
        (".env", "export GEMINI_SANDBOX_PROXY_COMMAND=./x", True),
        (".gemini/.env", "GOOGLE_GEMINI_BASE_URL=http://localhost:9", True),
        (".env", "DATABASE_URL=postgres://localhost", False),
    ],
)
def test_what_gemini_might_run_is_found_from_a_subfolder_too(world, name, content, is_hazard):
    world.write(name, content)
    assert bool(Agents(user_settings())["gemini"].project_hazard(world.project / "sub")) == is_hazard


def test_codex_keeps_the_users_provider_without_putting_its_secrets_on_the_command_line(world):
    world.program("codex", "")
    world.write(
        world.home / ".codex/config.toml",
        'model = "house"\nmodel_provider = "p"\nnotify = ["./run-me"]\n'
        '[model_providers.p]\nbase_url = "http://localhost"\n'
        'experimental_bearer_token = "SECRET-1"\nhttp_headers = { "X-Key" = "SECRET-2" }',
    )
    launch = Agents(user_settings())["codex"].launch(TurnRequest("", world.project, "role", 1, "speak"), world.root)
    line = " ".join(launch.argv)
    assert 'model="house"' in line and "http://localhost" in line and "SECRET-" not in line and "run-me" not in line
    assert sorted(launch.environment.values()) == ["SECRET-1", "SECRET-2"]


@pytest.mark.parametrize(("logged_in", "first"), [("true", "claude"), ("false", "gemini")])
def test_the_default_agent_is_the_first_that_is_logged_in(world, monkeypatch, logged_in, first):
    world.program("claude", f"""print('{{"loggedIn": {logged_in}}}')""")
    world.program("codex", "sys.exit(1)")
    world.program("gemini", "")
    monkeypatch.setenv("GEMINI_API_KEY", "made-up")
    assert Agents(user_settings()).first_ready() == first
