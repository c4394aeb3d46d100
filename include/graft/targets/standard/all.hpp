// Every expansion into standard ONNX operators. A target of your own includes this before it names its table.
#pragma once

#include <graft/targets/standard/formulas.hpp>
#include <graft/targets/standard/fused.hpp>
#include <graft/targets/standard/integer_products.hpp>
#include <graft/targets/standard/quantized.hpp>
#include <graft/targets/standard/spectra.hpp>
