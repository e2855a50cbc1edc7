#include "explore/map/colouring.h"

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "common/texts.h"
#include "common/theme.h"
#include "explore/importance/shown_importance.h"

namespace qs::ui {
namespace {

using Measured = std::optional<analysis::Statistics>;

/// Not above 0, or not finite, where there is nothing to put on a logarithmic scale.
double amountOf(const gguf::Tensor& tensor, const Measured& measured,
                const quantize::ImportanceProfile* profile, ColourBy by) {
    if (by == ColourBy::Importance) return profile ? profile->mean : 0;
    if (by == ColourBy::Size) return static_cast<double>(tensor.bytes);
    if (!measured) return 0;
    return by == ColourBy::Spread ? measured->deviation : measured->outlierDistance();
}

bool onScale(double amount) {
    return amount > 0 && std::isfinite(amount);
}

Mark markOf(const gguf::Tensor& tensor, const Measured& measured, double amount, ColourBy by) {
    if (!tensor.problem.empty()) return Mark::Hatched;
    if (measured && measured->nans + measured->infinities > 0) return Mark::Cross;
    if (by == ColourBy::Type || by == ColourBy::Device || onScale(amount)) return Mark::None;
    return measured || by == ColourBy::Size || by == ColourBy::Importance ? Mark::Dash : Mark::Hollow;
}

QString markText(Mark mark, ColourBy by) {
    if (mark == Mark::Hatched) return Colouring::tr("Unreadable");
    if (mark == Mark::Cross) return Colouring::tr("Has NaN or Inf");
    if (mark == Mark::Hollow) return Colouring::tr("Not measured yet");
    if (by == ColourBy::Importance) return Colouring::tr("Not covered");
    return by == ColourBy::Size ? Colouring::tr("Empty") : Colouring::tr("All values equal");
}

Legend::Entry scaleEntry(ColourBy by, double low, double high) {
    if (by == ColourBy::Spread)
        return {Colouring::tr("Standard deviation"), {}, valueText(low), valueText(high)};
    if (by == ColourBy::Importance) return {Colouring::tr("Importance"), {}, valueText(low), valueText(high)};
    if (by == ColourBy::Outliers) {
        return {Colouring::tr("Furthest value"), {}, valueText(low) + u" σ"_qs, valueText(high) + u" σ"_qs};
    }
    return {Colouring::tr("Size"),
            {},
            bytesText(static_cast<uint64_t>(low)),
            bytesText(static_cast<uint64_t>(high))};
}

void colourByType(const Model& model, Colouring& colouring) {
    const std::vector<Fill> fills = typeFills(model.summary);
    std::map<std::string_view, Fill> byName;
    std::multimap<double, Legend::Entry> byBits;
    for (size_t index = 0; index < fills.size(); ++index) {
        const gguf::TypeShare& type = model.summary.byType[index];
        byName[type.name] = fills[index];
        byBits.emplace(type.bitsPerWeight, Legend::Entry{fromUtf8(type.name), fills[index]});
    }
    for (const auto& [bits, entry] : byBits) colouring.colours.push_back(entry);
    for (size_t index = 0; index < colouring.fills.size(); ++index) {
        const gguf::Tensor& tensor = model.file->tensors()[index];
        const auto found = byName.find(tensor.typeName);
        colouring.fills[index] =
            found == byName.end() ? Fill{typeColour(tensor.bitsPerWeight())} : found->second;
    }
}

void colourByAmount(const std::vector<double>& amounts, ColourBy by, Colouring& colouring) {
    double low = INFINITY;
    double high = 0;
    for (const double amount : amounts) {
        if (!onScale(amount)) continue;
        low = std::min(low, amount);
        high = std::max(high, amount);
    }
    if (high == 0) return;
    const double start = std::log(low);
    const double range = std::log(high) - start;
    for (size_t index = 0; index < amounts.size(); ++index) {
        if (!onScale(amounts[index])) continue;
        colouring.fills[index].colour =
            amountColour(range > 0 ? (std::log(amounts[index]) - start) / range : 0.5);
    }
    colouring.colours.push_back(scaleEntry(by, low, high));
}

void colourByDevice(const Model& model, const GpuUse::Tensors* placed, Colouring& colouring) {
    if (!placed) {
        colouring.colours.push_back({Colouring::tr("No plan yet: the Chat page decides where tensors go")});
        return;
    }
    const std::array<Fill, 2> fills{{{categoryColour(0)}, {categoryColour(1)}}};
    std::array<uint64_t, 2> bytes{};
    for (size_t index = 0; index < colouring.fills.size(); ++index) {
        const size_t site = placed->onGpu[index] ? 1 : 0;
        colouring.fills[index] = fills[site];
        bytes[site] += model.file->tensors()[index].bytes;
    }
    const QString gpu =
        placed->loaded ? Colouring::tr("On the GPU %1") : Colouring::tr("Planned for the GPU %1");
    const QString cpu =
        placed->loaded ? Colouring::tr("On the CPU %1") : Colouring::tr("Planned for the CPU %1");
    colouring.colours = {{gpu.arg(bytesText(bytes[1])), fills[1]}, {cpu.arg(bytesText(bytes[0])), fills[0]}};
}

}  // namespace

std::vector<Fill> typeFills(const gguf::Summary& summary) {
    std::vector<Fill> fills;
    std::map<QRgb, int> uses;
    for (const gguf::TypeShare& type : summary.byType) {
        if (fills.size() == Legend::mostEntries) break;
        const QColor shade = typeColour(type.bitsPerWeight);
        // A type that we cannot decode is hatched wherever it is drawn.
        const int earlier = type.bitsPerWeight > 0 ? uses[shade.rgb()]++ : -1;
        constexpr std::array marks{Mark::Hatched, Mark::None, Mark::Dot, Mark::Ring};
        fills.push_back({shade, marks[std::min(earlier, 2) + 1]});
    }
    return fills;
}

Colouring::Colouring(const Model& model, const analysis::ModelStatistics& statistics, ColourBy by,
                     const GpuUse::Tensors* placed, const ShownImportance* importance)
    : fills(statistics.size()) {
    if (by == ColourBy::Importance && !importance) {
        colours.push_back({tr("No matrix yet: load one with the Importance button")});
        return;
    }
    std::vector<double> amounts(fills.size());
    for (int index = 0; index < std::ssize(amounts); ++index) {
        amounts[index] = amountOf(model.file->tensors()[index], statistics[index],
                                  importance ? importance->of(index) : nullptr, by);
    }
    if (by == ColourBy::Type) {
        colourByType(model, *this);
    } else if (by == ColourBy::Device) {
        colourByDevice(model, placed, *this);
    } else {
        colourByAmount(amounts, by, *this);
    }
    const bool isMatrix = model.file->kind() == gguf::Kind::Imatrix;
    std::set<Mark> used;
    for (size_t index = 0; index < fills.size(); ++index) {
        const Mark mark = markOf(model.file->tensors()[index], statistics[index], amounts[index], by);
        // A matrix's own statistics hold NaN by design.
        if (mark == Mark::None || (isMatrix && by == ColourBy::Importance && onScale(amounts[index])))
            continue;
        fills[index].mark = mark;
        used.insert(mark);
    }
    for (const Mark mark : used) marks.push_back({markText(mark, by), {{}, mark}});
}

}  // namespace qs::ui
