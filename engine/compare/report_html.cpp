#include "compare/report_html.h"

#include "base/units.h"

namespace qs::compare {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; }
body { max-width: 72em; margin: 2em auto; padding: 0 1em; }
p, td { white-space: pre-wrap; overflow-wrap: break-word; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25em 1.2em .25em 0; border-bottom: 1px solid #8884; text-align: left; vertical-align: top; }
summary { cursor: pointer; }
svg { max-width: 100%; margin-top: 1em; font-size: 12px; fill: currentColor; }
.grid { stroke: #8884; }
.point { fill: #3b6fe0; stroke: #3b6fe0; }
</style>
)";

/// Longer tables start folded.
constexpr size_t mostOpenRows = 40;

std::string escaped(const std::string& text) {
    std::string html;
    for (const char character : gguf::Value::scalar(text).elementText(0)) {
        if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
            html += character;
        } else {
            html += fmt::format("&#{};", static_cast<int>(character));
        }
    }
    return html;
}

std::string tableOf(const std::vector<std::vector<std::string>>& rows) {
    if (rows.empty()) return {};
    std::string html = "<table>\n";
    for (const std::vector<std::string>& row : rows) {
        html += "<tr>";
        for (const std::string& cell : row)
            html += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", escaped(cell));
        html += "</tr>\n";
    }
    html += "</table>\n";
    if (rows.size() <= mostOpenRows) return html;
    return fmt::format("<details><summary>{}</summary>\n{}</details>\n",
                       escaped(message("{} rows", rows.size() - 1)), html);
}

/// Size against divergence, the latter on a logarithmic axis, with two standard errors either way.
std::string chartOf(std::vector<ChartPoint> points) {
    std::erase_if(points, [](const ChartPoint& point) {
        return !(point.divergence.mean > 0 && std::isfinite(point.divergence.mean));
    });
    if (points.empty()) return {};
    constexpr double left = 60;
    constexpr double right = 560;
    constexpr double top = 30;
    constexpr double bottom = 280;
    const auto [least, most] =
        std::ranges::minmax(points, {}, [](const ChartPoint& point) { return point.divergence.mean; });
    const double lowest = std::floor(std::log10(least.divergence.mean));
    const double highest = std::floor(std::log10(most.divergence.mean)) + 1;
    const auto [smallest, largest] = std::ranges::minmax(points, {}, &ChartPoint::bytes);
    const double fewest = 0.9 * static_cast<double>(smallest.bytes);
    const double span = 1.1 * static_cast<double>(largest.bytes) + 1 - fewest;
    const auto yOf = [&](double value) {
        const double power = std::clamp(std::log10(std::max(value, 1e-300)), lowest, highest);
        return std::lerp(bottom, top, (power - lowest) / (highest - lowest));
    };

    std::string svg =
        fmt::format(R"(<svg role="img" viewBox="0 0 700 310" width="700"><text y="12">{}</text>)",
                    escaped(message("KL divergence against size")));
    for (int power = static_cast<int>(lowest); power <= highest; ++power) {
        svg += fmt::format(
            R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
            left, yOf(std::pow(10, power)), right, left - 8, std::pow(10, power));
    }
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)",
                           std::lerp(left, right, share), bottom + 20,
                           formatBytes(static_cast<uint64_t>(fewest + share * span)));
    }
    for (const auto& [label, bytes, divergence] : points) {
        svg += fmt::format(
            R"(<path class="point" d="M{0:.1f} {2:.1f}V{3:.1f}"/><circle class="point" cx="{0:.1f}" cy="{1:.1f}" r="4"/>)"
            R"(<text x="{0:.1f}" y="{1:.1f}" dx="9" dy="4">{4}</text>)",
            std::lerp(left, right, (static_cast<double>(bytes) - fewest) / span), yOf(divergence.mean),
            yOf(divergence.mean - 2 * divergence.error), yOf(divergence.mean + 2 * divergence.error),
            escaped(label));
    }
    return svg + "</svg>\n";
}

}  // namespace

std::string renderHtml(const Report& report) {
    std::string html =
        fmt::format("{0}<title>{1}</title>\n</head>\n<body>\n<h1>{1}</h1>\n", head, escaped(report.title));
    for (const Section& section : report.sections) {
        html += fmt::format("<section>\n<h2>{}</h2>\n", escaped(section.title));
        for (const std::string& paragraph : section.paragraphs)
            html += fmt::format("<p>{}</p>\n", escaped(paragraph));
        html += tableOf(section.table) + chartOf(section.chart) + "</section>\n";
    }
    return html + "</body>\n</html>\n";
}

}  // namespace qs::compare
