// Every verb. Each is a function from a toolchain and a request to a report, which `to_text` and `to_json` print.
#pragma once

#include <graft/driver/axes.hpp>
#include <graft/driver/batch.hpp>
#include <graft/driver/check.hpp>
#include <graft/driver/convert.hpp>
#include <graft/driver/cost.hpp>
#include <graft/driver/extract.hpp>
#include <graft/driver/infer.hpp>
#include <graft/driver/lower.hpp>
#include <graft/driver/ops.hpp>
#include <graft/driver/pad.hpp>
#include <graft/driver/simplify.hpp>
#include <graft/driver/slice.hpp>
#include <graft/driver/stream.hpp>
#include <graft/driver/tile.hpp>
