import numpy as np

from aro.extract.article.network import predict


def test_networks_are_averaged_over_any_number_of_blocks():
    # Both pass on the positive part of the first feature, and the second then flips its sign.
    weights = {
        "matrix0": np.array([[[1.0, 0.0]], [[1.0, 0.0]]]),
        "matrix1": np.ones((2, 1, 1)),
        "matrix2": np.array([[[2.0]], [[-1.0]]]),
        **{f"bias{layer}": np.zeros((2, 1, 1)) for layer in range(3)},
    }
    features = np.array([[-3.0, 0.0, 1.0] * 100, [5.0] * 300])
    mean = (1 / (1 + np.exp(-2)) + 1 / (1 + np.exp(1))) / 2
    assert np.allclose(predict(weights, features), [0.5, 0.5, mean] * 100, atol=1e-4)
