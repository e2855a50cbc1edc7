#include "analysis/table_export.h"

#include <cmath>

#include "base/output_file.h"
#include "base/spreadsheet.h"
#include "base/utf8.h"
#include "gguf/metadata_json.h"
#include "gguf/structure.h"
#include "gguf/summary.h"

namespace qs::analysis {
namespace {

constexpr std::string_view tensorHeadings =
    "name,type,shape,stack,layer,role,weights,bits,bytes,shard,offset";
constexpr std::string_view figureHeadings =
    "min,max,mean,std,kurtosis,max_abs,outlier_distance,zeros,nan,inf";

/// The fewest digits that read back as the same double.
std::string numberCell(double value) {
    return std::isfinite(value) ? fmt::format("{}", value) : "";
}

std::string tensorCells(const gguf::Tensor& tensor, const gguf::Place& place,
                        const gguf::Structure& structure) {
    const bool inLayer = place.stack >= 0;
    return fmt::format("{},{},{},{},{},{},{},{},{},{},{}", csvText(tensor.name), csvText(tensor.typeName),
                       gguf::shapeText(tensor), inLayer ? csvText(structure.stacks[place.stack].name) : "",
                       inLayer ? std::to_string(place.layer) : "", csvText(place.role), tensor.elements(),
                       tensor.type ? numberCell(tensor.bitsPerWeight()) : "", tensor.bytes, tensor.shard,
                       tensor.offset);
}

std::string figureCells(const Statistics& figures) {
    std::string cells;
    for (const double value : {figures.min, figures.max, figures.mean, figures.deviation, figures.kurtosis,
                               figures.largestMagnitude(), figures.outlierDistance()}) {
        cells += numberCell(value) + ',';
    }
    return cells + fmt::format("{},{},{}", figures.zeros, figures.nans, figures.infinities);
}

}  // namespace

void exportMetadata(const gguf::File& file, const std::filesystem::path& output, const Progress& progress) {
    constexpr uint64_t piecesPerUpdate = 4096;
    file.refuseToOverwrite(output);
    const std::string stage = message("Writing {}", output.filename().string());
    OutputFile json(output);
    uint64_t pieces = 0;
    gguf::streamMetadataJson(file.metadata(), [&](std::string_view piece) {
        if (pieces++ % piecesPerUpdate == 0) progress.update(stage, json.written(), 0);
        json.write(piece);
    });
    json.commit();
}

void exportTable(const gguf::File& file, const ModelStatistics& statistics, std::span<const int> tensors,
                 const std::filesystem::path& output, const Progress& progress) {
    file.refuseToOverwrite(output);
    const std::string stage = message("Writing {}", output.filename().string());
    const gguf::Structure structure = gguf::structureOf(file);
    const std::string noFigures(std::ranges::count(figureHeadings, ','), ',');
    OutputFile csv(output);
    // Without the mark, Excel reads the file in the system's old code page.
    csv.write(fmt::format("{}{},{}\r\n", byteOrderMark, tensorHeadings, figureHeadings));
    for (size_t row = 0; row < tensors.size(); ++row) {
        progress.update(stage, row, tensors.size());
        const size_t index = tensors[row];
        const gguf::Tensor& tensor = file.tensors().at(index);
        const bool measured = index < statistics.size() && statistics[index];
        csv.write(fmt::format("{},{}\r\n", tensorCells(tensor, structure.places[index], structure),
                              measured ? figureCells(*statistics[index]) : noFigures));
    }
    csv.commit();
}

}  // namespace qs::analysis
