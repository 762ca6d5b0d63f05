"""Rearranging matrices, in calls that NumPy, JAX and PyTorch all have."""

from typing import Any

import numpy as np


def _reshape(column: Any, rows: int, cols: int) -> Any:
    return column.reshape((*column.shape[:-2], rows, cols))


def _vec(a: Any) -> Any:
    return a.mT.reshape((*a.shape[:-2], a.shape[-2] * a.shape[-1], 1))


def _block(a: Any, top: int, left: int, rows: int, cols: int) -> Any:
    return a[..., top : top + rows, left : left + cols]


def _same_batch(*arrays: Any) -> list[Any]:
    batch = np.broadcast_shapes(*(a.shape[:-2] for a in arrays))
    return [np.broadcast_to(a, batch + a.shape[-2:]) for a in arrays]


def _beside(a: Any, b: Any) -> Any:
    return np.concatenate((a, b) if a.ndim == b.ndim == 2 else _same_batch(a, b), axis=-1)


def _above(a: Any, b: Any) -> Any:
    return np.concatenate((a, b) if a.ndim == b.ndim == 2 else _same_batch(a, b), axis=-2)


def _kron(a: Any, b: Any) -> Any:
    product = a[..., :, None, :, None] * b[..., None, :, None, :]
    shape = a.shape[-2] * b.shape[-2], a.shape[-1] * b.shape[-1]
    return product.reshape(product.shape[:-4] + shape)


def _on_diagonal(square: Any) -> Any:
    index = np.arange(square.shape[-2])
    return index[:, None] == index


def _above_diagonal(square: Any) -> Any:
    index = np.arange(square.shape[-2])
    return index[:, None] < index
