"""Every schema and contract against those of onnx and of onnxruntime. usage: compare.py PRINTER"""

import json
import subprocess
import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import onnx
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

KINDS = {"sparse_tensor": "sparse_tensor", "type_proto": "value_type"}
TYPES = {"float": "float32", "double": "float64"}

# No rule reads these attributes, so the passes leave a node alone that has one.
UNREAD = {"consumed_inputs", "activation_gamma"}
# Defaults of early opsets that are another spelling or a rounding of today's.
OUTDATED = {("GRU", 1), ("GridSample", 16), ("Selu", 1)}
# The rule takes an absent bound as none at all, which is right for every type.
WITHOUT_DEFAULTS = {"Clip"}


class Version(NamedTuple):
    """An operator from one opset to its next change."""

    opsets: range
    schema: object
    is_standard: bool

    def default(self, name):
        given = self.schema.attributes[name]
        value = given.default_value if self.is_standard else onnx.AttributeProto.FromString(given._default_value)
        return onnx.helper.get_attribute_value(value) if value.type else None

    def kind(self, name):
        kind = self.schema.attributes[name].type.name.lower()
        return KINDS.get(kind, kind)

    def types(self, port):
        """The element types of the plain tensors that the port takes."""
        name = port.type_str if self.is_standard else port.typeStr
        allowed = {one.type_param_str: one.allowed_type_strs for one in self.schema.type_constraints}.get(name, [name])
        return {TYPES.get(one[7:-1], one[7:-1]) for one in allowed if one.startswith("tensor(")}


def all_versions():
    """onnxruntime counts only where the standard has no such operator yet."""
    found = defaultdict(dict)
    for schema in onnx.defs.get_all_schemas_with_history():
        found[schema.domain, schema.name][schema.since_version] = schema, True
    for schema in runtime.get_all_operator_schema():
        known = found[schema.domain, schema.name]
        if all(schema.since_version < since for since, (_, is_standard) in known.items() if is_standard):
            known[schema.since_version] = schema, False
    end = onnx.defs.onnx_opset_version() + 1
    return {
        key: [Version(range(a, b), *known[a]) for a, b in zip(sorted(known), [*sorted(known)[1:], end], strict=True)]
        for key, known in found.items()
    }


def same_default(ours, theirs):
    return ours.encode() == theirs if isinstance(ours, str) else np.float32(ours) == np.float32(theirs)


def port_faults(own, versions, side):
    ports = own[side]
    if len(ports) > max(len(getattr(one.schema, side)) for one in versions) and not ports[-1]["variadic"]:
        yield f"has more {side} than any version"
    for version in versions:
        theirs = getattr(version.schema, side)
        names = [port.name for port in theirs]
        if len(theirs) > len(ports) and not (ports and ports[-1]["variadic"]):
            yield f"lacks the {side} {names[len(ports) :]}"
        for k, port in enumerate(ports):
            option = theirs[k].option.name if k < len(theirs) else "Optional"
            if port["name"] in names and names.index(port["name"]) != k:
                yield f"has {port['name']} at another position"
            if option == "Optional" and not port["optional"]:
                yield f"needs {port['name']}, which is optional"
            if option == "Variadic" and not ports[-1]["variadic"]:
                yield f"takes only one {port['name']}"


def attribute_faults(own, versions):
    ours = {one["name"]: one for one in own["attributes"]}
    theirs = {name for one in versions for name in one.schema.attributes}
    if ours.keys() - theirs:
        yield f"has the attributes {sorted(ours.keys() - theirs)}, which no version has"
    if lacking := theirs - ours.keys() - UNREAD:
        yield f"lacks the attributes {sorted(lacking)}"
    for name in ours.keys() & theirs:
        having = [one for one in versions if name in one.schema.attributes]
        defaults = [
            one.default(name)
            for one in having
            if one.default(name) is not None and (own["name"], one.opsets[0]) not in OUTDATED
        ]
        if {one.kind(name) for one in having} != {ours[name]["kind"]}:
            yield f"has {name} of another kind"
        if ours[name]["required"] and not (
            having == versions and all(v.schema.attributes[name].required for v in having)
        ):
            yield f"needs {name}, which is optional"
        if ours[name]["default"] is not None:
            if not all(same_default(ours[name]["default"], one) for one in defaults):
                yield f"has {ours[name]['default']} as the default of {name}, not {defaults}"
        # A schema holds one number or word. The rules know a default that is a list, or that has changed.
        elif (
            defaults
            and not isinstance(defaults[0], list)
            and len(set(defaults)) == 1
            and own["name"] not in WITHOUT_DEFAULTS
        ):
            yield f"lacks {defaults[0]} as the default of {name}"


def contract_faults(own, version, opset):
    """What `check` allows and demands at one opset."""
    schema = version.schema

    def stated(about, name):
        """The clauses in force, or None if there is none at any opset."""
        all_ = [one for one in own["clauses"] if one["about"] == about and name in one["names"].split()]
        return [one for one in all_ if one["first"] <= opset <= one["last"]] if all_ else None

    ours = {one["name"]: one for one in own["attributes"]}
    names = {*ours, *schema.attributes, *(one["names"] for one in own["clauses"] if one["about"] == "attribute")}
    for name in names - {"*"}:
        clauses = stated("attribute", name)
        if (name in ours if clauses is None else bool(clauses)) != (name in schema.attributes):
            yield f"has a contract that is wrong about whether {name} exists"
        elif name in schema.attributes:
            needed = ours.get(name, {}).get("required") or any(one["needed"] for one in clauses or [])
            if needed != schema.attributes[name].required:
                yield f"has a contract that is wrong about whether {name} is required"
            if any(one["kind"] not in (None, version.kind(name)) for one in clauses or []):
                yield f"has a contract with {name} of another kind"
    for side in ("input", "output"):
        theirs = getattr(schema, side + "s")
        for k, port in enumerate(own[side + "s"]):
            clauses = stated(side, port["name"])
            if port["variadic"] and (k >= len(theirs) or theirs[k].option.name != "Variadic"):
                continue  # it stands for the rest of a list, or for several ports
            if (clauses != []) != (k < len(theirs)):
                yield f"has a contract that is wrong about whether {port['name']} exists"
            if k >= len(theirs):
                continue
            needed = not port["optional"] or any(one["needed"] for one in clauses or [])
            if not port["variadic"] and needed != (theirs[k].option.name != "Optional"):
                yield f"has a contract that is wrong about whether {port['name']} is needed"
            clauses = stated("types", port["name"])
            types = {name for one in clauses or [] for name in one["types"]}
            if clauses is None and side == "input" and version.types(theirs[k]):
                yield f"has a contract without the types of {port['name']}"
            if clauses is not None and types != version.types(theirs[k]):
                yield f"has a contract that is wrong about {sorted(types ^ version.types(theirs[k]))} as {port['name']}"


def faults_of(own, versions):
    opsets = range(own["first"], own["last"] + 1)
    versions = [one for one in versions if any(opset in opsets for opset in one.opsets)]
    for side in ("inputs", "outputs"):
        yield from port_faults(own, versions, side)
    yield from attribute_faults(own, versions)
    for version in (one for one in versions if (one.is_standard or own["domain"]) and not one.schema.deprecated):
        for opset in (one for one in version.opsets if one in opsets):
            yield from (f"{fault}, since opset {version.opsets[0]}" for fault in contract_faults(own, version, opset))


theirs, printed = all_versions(), json.loads(subprocess.check_output([sys.argv[1]]))
faults, covered = set(), defaultdict(set)
for own in printed:
    key = own["domain"], own["name"]
    if key in theirs:
        covered[key].update(range(own["first"], min(own["last"], onnx.defs.onnx_opset_version()) + 1))
        faults.update(f"{'::'.join(key)} {own['first']} {fault}" for fault in faults_of(own, theirs[key]))
    elif own["domain"].startswith(("ai.onnx", "com.microsoft")):
        faults.add(f"{'::'.join(key)} is known to neither onnx nor onnxruntime")
for key, versions in theirs.items():
    if any(one.is_standard and not covered[key].issuperset(one.opsets) for one in versions):
        faults.add(f"{'::'.join(key)} lacks a schema at some opset")
print(*sorted(faults), f"{len(covered)} operators are compared", sep="\n")
sys.exit(bool(faults))
