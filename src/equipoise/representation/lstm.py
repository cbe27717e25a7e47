"""The learned representation: the hidden state of an LSTM that predicts the action."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from equipoise.errors import TooFewDataError
from equipoise.model import Floats
from equipoise.representation.settings import LstmSettings
from equipoise.representation.vectors import Vectors


@dataclass(frozen=True)
class TrainedLstm:
    weights: dict[str, Floats]
    settings: LstmSettings
    losses: pd.DataFrame
    """`epoch, training, validation`: the mean cross-entropy of an hour."""


def train_lstm(
    raw: Vectors, states: pd.DataFrame, hours: pd.DataFrame, settings: LstmSettings, seed: int
) -> TrainedLstm:
    """Train on the studied hours, and keep the epoch with the lowest validation loss."""
    from equipoise.representation.network import Sequences, fit

    training = hours[~hours["held_out"] & ~hours["validation"]]
    validation = hours[hours["validation"]]
    if training.empty or validation.empty:
        lacking = "training" if training.empty else "validation"
        raise TooFewDataError(f"The LSTM has 0 {lacking} patients, and needs some.")
    weights, losses = fit(Sequences(raw, states), training, validation, settings, seed)
    return TrainedLstm(weights, settings, losses)


def encode(lstm: TrainedLstm, raw: Vectors, states: pd.DataFrame, hours: pd.DataFrame) -> Vectors:
    """Each hour's hidden state, which depends on that hour and earlier ones alone."""
    from equipoise.representation.network import Sequences, hidden_states

    values = hidden_states(Sequences(raw, states), lstm.weights, lstm.settings)
    training = values[hours.loc[~hours["held_out"], "row"]]
    values -= training.mean(axis=0, dtype=np.float64)
    values /= np.maximum(training.std(axis=0, dtype=np.float64), 1e-3)
    return Vectors(values, tuple(f"unit_{unit + 1}" for unit in range(values.shape[1])))
