// GE's compiled `.om` container, of which graft reads the first model's graph and weights.
#pragma once

#include <graft/formats/air.hpp>

namespace graft {

/// Whether a compiled model is taken as it is stored, or with its weights in its Consts and its attribute names spelled
/// out.
enum class om_contents : std::uint8_t { as_stored, unpacked };

result<model> read_om(const blob& file, om_contents contents = om_contents::unpacked);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/om.ipp>
#endif
