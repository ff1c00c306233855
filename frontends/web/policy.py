"""The operator's settings, and how far a request may depart from them."""

from collections.abc import Mapping
from contextlib import suppress

from agents.templates import BUILT_IN
from documents.formats import readable_extensions
from environment.variables import Variables, make_settings, resolve_settings
from formats.export import EXTENSIONS
from formats.pdf import check_typst
from frontends.web.schemas import Caps, Limits, NewRun, Offer
from models.errors import SettingsError
from models.settings import MEMORY, NO_SEARCH, Settings
from runs.versions import OF_ONE_QUESTION
from sources.web.providers.choice import ENGINES, chosen_names
from sources.web.urls import Scope

# A follow-up takes these from the run it follows, and all else from the operator.
_INHERITED = {
    "depth",
    "docs",
    "doc_types",
    "search",
    "include_domains",
    "exclude_domains",
    "since",
    "language",
}


class Policy:
    def __init__(self, chosen: Settings, variables: Variables) -> None:
        self.settings = resolve_settings(chosen, variables)
        self._scope = Scope.of(self.settings)
        self._default_sources = self.settings.search or chosen_names(self.settings, variables)
        on_request = [*chosen_names(Settings(), variables), *chosen_names(Settings(), {}), MEMORY]
        self._usual_engines = self.settings.search or chosen_names(Settings(), variables)
        usable = [name for name, engine in ENGINES.items() if engine.is_configured(variables)]
        self._sources = self.settings.search or list(dict.fromkeys([*usable, *on_request]))
        # Actions are capped even when the operator is silent: at what the deepest run takes.
        most_actions = self.settings.max_iter or Settings(depth="deep").effort.actions
        caps = self.settings.model_dump(include=set(Caps.model_fields))
        self._caps = Caps(**caps | {"max_iter": most_actions})

    def offer(self, model: str | None, runs_at_once: int) -> Offer:
        return Offer(
            model=model,
            depth=self.settings.depth,
            sources=self._sources,
            default_sources=self._default_sources,
            has_documents=bool(self.settings.docs),
            templates=list(BUILT_IN),
            file_types=readable_extensions(named=True),
            formats=_formats(),
            caps=self._caps,
            limits=Limits(runs_at_once=runs_at_once),
        )

    def for_run(self, asked: NewRun) -> Settings:
        self._check_caps(asked)
        if unknown := [name for name in asked.search if name not in self._sources]:
            choices = ", ".join(self._sources)
            raise SettingsError(f"This server has no source {unknown[0]!r}. Choose from {choices}.")
        plain = {"depth", "language", "words", "approve", *Caps.model_fields}
        return make_settings(
            self.settings.model_dump()
            | asked.model_dump(include=plain, exclude_none=True)
            | self._domains(asked)
            | {"template": self._template(asked)}
            | ({"search": asked.search} if asked.search or asked.files else {})
        )

    def for_page(
        self, asked: NewRun, changed: Mapping[str, object], *, web: bool, has_files: bool
    ) -> Settings:
        """The page says whether the web may be searched, so no default can switch it on."""
        settings = make_settings(self.for_run(asked).model_dump() | dict(changed))
        has_files = has_files or bool(settings.docs)
        if web:  # with files, the engines must be named
            search = asked.search or (self._usual_engines if has_files else settings.search)
        else:
            search = [name for name in asked.search if name == MEMORY]
            if not (search or has_files or settings.urls):
                raise SettingsError(
                    "There is nothing to read. Add documents, or tick “Search the web”."
                )
            search = search or ([] if has_files else [NO_SEARCH])
        return settings.model_copy(update={"search": search})

    def for_follow_up(self, earlier: Settings) -> Settings:
        """The earlier run may be the command line's, with other models, tools and caps."""
        own = self.settings.model_dump(exclude=_INHERITED)
        own["instructions"] = own["instructions"] or earlier.instructions
        for name in Caps.model_fields:
            own[name] = min(filter(None, [own[name], getattr(earlier, name)]), default=None)
        return Settings(**own)

    def for_version(self, earlier: Settings) -> Settings:
        own = self.for_follow_up(earlier).model_dump(exclude={*_INHERITED, *OF_ONE_QUESTION})
        return Settings(**own)

    def for_retry(self, earlier: Settings, asked: Caps) -> Settings:
        """The earlier run's caps may be raised, as far as the operator's."""
        self._check_caps(asked)
        own = self.for_version(earlier).model_dump(exclude_unset=True)
        return Settings(**own | asked.model_dump(exclude_none=True))

    def for_verification(self) -> Settings:
        """With no `docs`, a pasted report can have no file opened."""
        return self.settings.model_copy(update={"docs": []})

    def with_own_caps(self, stored: Settings) -> Settings:
        return stored.model_copy(update=self.settings.model_dump(include=set(Caps.model_fields)))

    def check_resumable(self, stored: Settings) -> None:
        for name in Caps.model_fields:
            most = getattr(self.settings, name)
            own = stored.effort.actions if name == "max_iter" else getattr(stored, name)
            if most and (own is None or own > most):
                raise SettingsError(
                    f"This run may spend more than this server's {name} of {most:,}. "
                    "Go on with it in a terminal, with: research resume"
                )

    def _check_caps(self, asked: Caps) -> None:
        for name, most in self._caps:
            if most and (getattr(asked, name) or 0) > most:
                raise SettingsError(f"{name} may be at most {most:,} on this server.")

    def _template(self, asked: NewRun) -> str:
        if asked.template and asked.outline:
            raise SettingsError("Give a template or an outline, not both.")
        if asked.outline:
            return asked.outline + "\n"  # a single line would be taken for a file's name
        if asked.template and asked.template not in BUILT_IN:
            raise SettingsError(f"The template must be one of {', '.join(BUILT_IN)}.")
        return asked.template or self.settings.template

    def _domains(self, asked: NewRun) -> dict[str, list[str]]:
        """A request can only narrow the operator's."""
        own = self.settings
        Scope.of(Settings(exclude_domains=asked.exclude_domains))  # refuses what is no domain
        wanted = Scope.of(Settings(include_domains=asked.include_domains))
        narrowed = self._scope.narrowed(wanted)
        if narrowed is None or not set(wanted.include) <= set(narrowed.include):
            raise SettingsError(f"This server reads only {', '.join(own.include_domains)}.")
        return {
            "include_domains": asked.include_domains or own.include_domains,
            "exclude_domains": [*own.exclude_domains, *asked.exclude_domains],
        }


def _formats() -> list[str]:
    formats = [extension.removeprefix(".") for extension in EXTENSIONS]
    with suppress(SettingsError):
        check_typst()
        return formats
    return [each for each in formats if each != "pdf"]
