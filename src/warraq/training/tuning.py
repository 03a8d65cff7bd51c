"""Hyperparameter search with Optuna, on a study that resumes and that several workers can share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warraq_core.errors import InputError

Space = Mapping[str, tuple[float, float]]
"""The range of each training argument. A range that spans a factor of 20 or more is searched on a log scale."""

_HEARTBEAT_SECONDS = 60


def tune(
    trainer: Any,
    space: Space,
    trials: int,
    folder: Path,
    storage: str | None = None,
    name: str = "warraq",
    data: str = "",
) -> Any:
    """Runs trials until the study has `trials` of them, and returns it. The trainer needs a `model_init`.

    `data` is a fingerprint of the data, by which a study refuses to go on with other data.
    """
    import optuna
    from optuna.trial import TrialState

    args = trainer.args
    if args.world_size > 1:
        raise InputError("a search runs in one process; start it several times, and the workers will share the study")
    if args.metric_for_best_model is None:
        raise InputError("a search needs validation: leave eval_strategy on")
    if unknown := [key for key in space if not isinstance(getattr(args, key, None), int | float)]:
        raise InputError(f"{unknown[0]!r} is not a numeric training argument")
    metric = f"eval_{args.metric_for_best_model.removeprefix('eval_')}"
    args.save_strategy, args.load_best_model_at_end, args.save_minutes = "no", False, None
    shared: dict[str, Any] = {"direction": "maximize" if args.greater_is_better else "minimize", "study_name": name}
    shared |= {"load_if_exists": True, "pruner": optuna.pruners.MedianPruner(n_startup_trials=3)}
    study, database = _open_study(folder, storage, shared)
    if data and study.trials and study.user_attrs.get("data", data) != data:
        raise InputError(f"the study {name!r} was run on other data; choose another --study or --output")
    if data:
        study.set_user_attr("data", data)

    def suggest(trial: Any) -> dict[str, float]:
        return {
            key: (trial.suggest_int if isinstance(low + high, int) else trial.suggest_float)(
                key, low, high, log=low > 0 and high >= 20 * low
            )
            for key, (low, high) in space.items()
        }

    while len(study.get_trials(states=(TrialState.COMPLETE, TrialState.PRUNED, TrialState.RUNNING))) < trials:
        trainer.hyperparameter_search(
            suggest, lambda metrics: metrics[metric], n_trials=1, backend="optuna", storage=database, **shared
        )
    return study


def _open_study(folder: Path, url: str | None, options: dict[str, Any]) -> tuple[Any, Any]:
    import warnings

    import optuna
    from filelock import FileLock
    from sqlalchemy.exc import SQLAlchemyError

    folder.mkdir(parents=True, exist_ok=True)
    # Workers that start together would both try to create the tables.
    with FileLock(folder / "study.lock"), warnings.catch_warnings(action="ignore"):
        try:
            url = url or f"sqlite:///{folder.resolve() / 'study.db'}"
            storage = optuna.storages.RDBStorage(url, heartbeat_interval=_HEARTBEAT_SECONDS)
        except (SQLAlchemyError, ImportError) as error:
            raise InputError(f"the study's storage cannot be opened: {type(error).__name__}") from error
        study = optuna.create_study(storage=storage, **options)
        optuna.storages.fail_stale_trials(study)  # those of workers that were killed
    return study, storage
