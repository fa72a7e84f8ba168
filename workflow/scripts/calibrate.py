from pathlib import Path

from finsilico.config.fitting import CalibrationSettings
from finsilico.fitting.kinematics import read_kinematics
from finsilico.fitting.published.fit import calibrate
from finsilico.models.estimates import estimates_table, write_estimates
from finsilico.pipeline.jobs import run


def main(kinematics: Path, settings: CalibrationSettings, seed: int, parameters: Path) -> None:
    recorded = read_kinematics(kinematics)
    if recorded is None:
        write_estimates(estimates_table(kinematics.stem, "published", []), parameters)
        return
    estimates, usage, curve = calibrate(recorded, settings, seed)
    write_estimates(
        estimates_table(kinematics.stem, "published", estimates),
        parameters,
        scene=recorded.scene.model_dump(),
        duration=recorded.duration,
        fps=recorded.fps,
        usage=[fish._asdict() for fish in usage],
        wall_curve=curve._asdict() if curve else None,
    )


if __name__ == "__main__":
    run(main)
