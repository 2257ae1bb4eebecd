#pragma once

#include "armnn/Exceptions.hpp"
#include "armnn/Tensor.hpp"

namespace armnn {

// A tensor that the layer does without is null, and its getter throws.
#define ARMNN_LSTM_TENSOR(Name)                                              \
  const T* m_##Name = nullptr;                                               \
  const T& Get##Name() const {                                               \
    if (!m_##Name) throw InvalidArgumentException("m_" #Name " is not set"); \
    return *m_##Name;                                                        \
  }

template <typename T>
struct LstmGateTensors {
  ARMNN_LSTM_TENSOR(InputToInputWeights)
  ARMNN_LSTM_TENSOR(InputToForgetWeights)
  ARMNN_LSTM_TENSOR(InputToCellWeights)
  ARMNN_LSTM_TENSOR(InputToOutputWeights)
  ARMNN_LSTM_TENSOR(RecurrentToInputWeights)
  ARMNN_LSTM_TENSOR(RecurrentToForgetWeights)
  ARMNN_LSTM_TENSOR(RecurrentToCellWeights)
  ARMNN_LSTM_TENSOR(RecurrentToOutputWeights)
  ARMNN_LSTM_TENSOR(InputGateBias)
  ARMNN_LSTM_TENSOR(ForgetGateBias)
  ARMNN_LSTM_TENSOR(CellBias)
  ARMNN_LSTM_TENSOR(OutputGateBias)
};

template <typename T>
struct LstmTensors : LstmGateTensors<T> {
  ARMNN_LSTM_TENSOR(CellToInputWeights)
  ARMNN_LSTM_TENSOR(CellToForgetWeights)
  ARMNN_LSTM_TENSOR(CellToOutputWeights)
  ARMNN_LSTM_TENSOR(ProjectionWeights)
  ARMNN_LSTM_TENSOR(ProjectionBias)
  ARMNN_LSTM_TENSOR(InputLayerNormWeights)
  ARMNN_LSTM_TENSOR(ForgetLayerNormWeights)
  ARMNN_LSTM_TENSOR(CellLayerNormWeights)
  ARMNN_LSTM_TENSOR(OutputLayerNormWeights)
};

#undef ARMNN_LSTM_TENSOR

struct LstmInputParams : LstmTensors<ConstTensor> {};
struct LstmInputParamsInfo : LstmTensors<TensorInfo> {};
struct QuantizedLstmInputParams : LstmGateTensors<ConstTensor> {};
struct QuantizedLstmInputParamsInfo : LstmGateTensors<TensorInfo> {};

}  // namespace armnn
