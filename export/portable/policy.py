"""From a dialogue policy to a portable Q-network and its model card."""

from pathlib import Path

import numpy as np
from onnx import GraphProto, TensorProto, helper, numpy_helper

from common.errors import InputError
from export.portable.model_file import MODEL_FILE, build_model, stage_export, write_model_card
from nlu_engine.session import CPU, open_graph
from policies.selection.features import FEATURE_NAMES, SCORED_ACTIONS
from policies.selection.learned import LearnedPolicy
from policies.selection.network import Network

PARITY_STATE_COUNT = 256
Q_VALUE_TOLERANCE = 1e-3


def export_portable_policy(policy: LearnedPolicy, output_directory: Path) -> int:
    """Return the number of states on which the model was checked against `policy`. A failure writes nothing."""
    metadata = {
        "actions": SCORED_ACTIONS,
        "features": FEATURE_NAMES,
        "version": policy.version,
        "replacements": policy.update.replacements if policy.update else {},
    }
    with stage_export(output_directory) as staging_path:
        model = build_model(_build_graph(policy.serving_network), metadata)
        (staging_path / MODEL_FILE).write_bytes(model.SerializeToString())
        _check_parity(staging_path / MODEL_FILE, policy.serving_network)
        write_model_card(staging_path, "policy_card.md", model, policy=policy, state_count=PARITY_STATE_COUNT)
    return PARITY_STATE_COUNT


def _build_graph(network: Network) -> GraphProto:
    nodes, initializers, activations = [], [], "features"
    for index, layer in enumerate(network.layers):
        parameters = {f"weights{index}": layer[:-1], f"bias{index}": layer[-1]}
        initializers += [numpy_helper.from_array(array.astype(np.float32), name) for name, array in parameters.items()]
        is_last = index == len(network.layers) - 1
        nodes.append(helper.make_node("Gemm", [activations, *parameters], ["q_values" if is_last else f"sum{index}"]))
        if not is_last:
            activations = f"activations{index}"
            nodes.append(helper.make_node("Relu", [f"sum{index}"], [activations]))
    features = helper.make_tensor_value_info(
        "features", TensorProto.FLOAT, ["batch", len(FEATURE_NAMES)], "The dialogue state, in the order of `features`"
    )
    q_values = helper.make_tensor_value_info(
        "q_values", TensorProto.FLOAT, ["batch", len(SCORED_ACTIONS)], "The expected return of each of `actions`"
    )
    return helper.make_graph(nodes, "q_network", [features], [q_values], initializers)


def _check_parity(model_path: Path, network: Network) -> None:
    # Sixteenths multiply exactly. Retraining adds steep units, which would amplify a difference in rounding.
    numerators = np.random.default_rng(0).integers(17, size=(PARITY_STATE_COUNT, len(FEATURE_NAMES)))
    features = (numerators / 16).astype(np.float32)
    (actual,) = open_graph(model_path, CPU).run(None, {"features": features})
    difference = np.abs(actual - [network.compute_q_values(row) for row in features.tolist()]).max()
    if not difference <= Q_VALUE_TOLERANCE:
        raise InputError(
            f"the portable model's Q-values differ from the policy's by {difference:.3g}, so nothing was exported"
        )
