#pragma once

#include <array>

#include "armnn/LstmParams.hpp"

namespace armnn::adapter {

// Each gives the addresses of the members of `p`, in the order in which a layer keeps its
// constants. That is the order in which Arm NN shows them to an IStrategy.

/// Of a QuantizedLstm.
auto gate_tensors(auto& p) {
  return std::array{&p.m_InputToInputWeights,
                    &p.m_InputToForgetWeights,
                    &p.m_InputToCellWeights,
                    &p.m_InputToOutputWeights,
                    &p.m_RecurrentToInputWeights,
                    &p.m_RecurrentToForgetWeights,
                    &p.m_RecurrentToCellWeights,
                    &p.m_RecurrentToOutputWeights,
                    &p.m_InputGateBias,
                    &p.m_ForgetGateBias,
                    &p.m_CellBias,
                    &p.m_OutputGateBias};
}

/// Of the other recurrent layers.
auto lstm_tensors(auto& p) {
  return std::array{&p.m_InputToForgetWeights,    &p.m_InputToCellWeights,
                    &p.m_InputToOutputWeights,    &p.m_RecurrentToForgetWeights,
                    &p.m_RecurrentToCellWeights,  &p.m_RecurrentToOutputWeights,
                    &p.m_ForgetGateBias,          &p.m_CellBias,
                    &p.m_OutputGateBias,          &p.m_InputToInputWeights,
                    &p.m_RecurrentToInputWeights, &p.m_InputGateBias,
                    &p.m_CellToInputWeights,      &p.m_CellToForgetWeights,
                    &p.m_CellToOutputWeights,     &p.m_ProjectionWeights,
                    &p.m_ProjectionBias,          &p.m_InputLayerNormWeights,
                    &p.m_ForgetLayerNormWeights,  &p.m_CellLayerNormWeights,
                    &p.m_OutputLayerNormWeights};
}

}  // namespace armnn::adapter
