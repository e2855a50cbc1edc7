#include "compare/tensors/blamer.h"

namespace qs::ui {

Blamer::Blamer(Lineup& lineup, const Measurement& measurement, Runner& runner, QObject* parent)
    : QObject(parent), lineup_(lineup), measurement_(measurement), runner_(runner) {
    connect(&lineup, &Lineup::variantsChanged, this, &Blamer::forgetTheGone);
    connect(&runner, &Runner::changed, this, &Blamer::changed);
}

const BlameCase* Blamer::find(const Entry& variant, bool forToken) const {
    const auto found = std::ranges::find_if(cases_, [&](const BlameCase& each) {
        return each.variant == variant && each.token.isEmpty() != forToken;
    });
    return found == cases_.end() ? nullptr : &*found;
}

void Blamer::forgetTheGone() {
    const auto isGone = [this](const BlameCase& each) {
        return lineup_.indexOf(each.reference) != 0 || !lineup_.indexOf(each.variant);
    };
    const bool stops = !cases_.empty() && isGone(cases_.back());
    std::erase_if(cases_, isGone);
    if (stops) runner_.abandon(this);
}

void Blamer::start(BlameCase wanted, bool thorough) {
    if (lineup_.indexOf(wanted.reference) != 0 || !lineup_.indexOf(wanted.variant)) return;
    wanted.blame = {};
    wanted.text = measurement_.text().name;
    wanted.settings = {.donor = wanted.donor.model->file,
                       .thorough = thorough,
                       .preTokenizer = lineup_.settings().preTokenizer};
    if (const BlameCase* old = find(wanted.variant, !wanted.token.isEmpty()))
        cases_.erase(cases_.begin() + (old - cases_.data()));
    cases_.push_back(wanted);

    const auto show = [this](const compare::Blame& blame) {
        cases_.back().blame = blame;
        emit changed();
    };
    runner_.start(
        this, tr("Looking for the blame"),
        [wanted, show, read = measurement_.text().read](const Runner::Post& post, const Progress& progress) {
            const auto onUpdate = [&](const compare::Blame& soFar) { post(0, [=] { show(soFar); }); };
            const compare::Variant reference = wanted.reference.variant();
            const compare::Variant variant = wanted.variant.variant();
            return wanted.parting
                       ? compare::blameParting(reference, variant, wanted.parting(), wanted.settings,
                                               onUpdate, progress)
                       : compare::blameText(reference, variant, read(), wanted.settings, onUpdate, progress);
        },
        show, [this](const Failure& failure) { emit failed(failure); });
}

}  // namespace qs::ui
