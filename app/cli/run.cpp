#include "cli/conversation.h"

namespace qs::cli {
namespace {

class Run : public Command {
public:
    std::vector<Argument> arguments() override {
        return conversation_.with({{"-p,--prompt", &prompt_, "The message to answer", true},
                                   {"--raw", &raw_, "Continue the text as it is, with no chat template"}});
    }

    void run() override {
        conversation_.load();
        if (raw_) return conversation_.complete(prompt_, json);
        conversation_.say(prompt_, json);
    }

private:
    Conversation conversation_;
    std::string prompt_;
    bool raw_ = false;
};

const Registration<Run> registration("run", "Get one reply from a model");

}  // namespace
}  // namespace qs::cli
