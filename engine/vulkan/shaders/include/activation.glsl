// As in graph/activation.h.
const uint silu = 0;
const uint gelu = 1;
const uint sigmoidGate = 2;
const uint plainGate = 3;
const uint rootSigmoid = 4;

float sigmoid(float x) {
    return 1 / (1 + exp(-x));
}

float gated(float x, float gate, uint activation) {
    if (activation == silu) return x * (gate / (1 + exp(-gate)));
    if (activation == gelu) return x * gate * sigmoid(1.59576912 * gate * (1 + 0.044715 * gate * gate));
    if (activation == sigmoidGate) return x * sigmoid(gate);
    if (activation == plainGate) return x * gate;
    if (activation == rootSigmoid) return x * sigmoid(sign(gate) * sqrt(max(abs(gate), 1e-6)));
    const float limited = min(gate, 7);
    return (clamp(x, -7, 7) + 1) * limited * sigmoid(1.702 * limited);
}

// cap * tanh(x / cap). Some drivers' own tanh() overflows.
float softCapped(float x, float cap) {
    return 2 * cap * sigmoid(2 * x / cap) - cap;
}
