#include "quantize/quants/quant_task.h"

#include <QCoreApplication>

#include "base/output_file.h"
#include "common/texts.h"
#include "convert/convert.h"
#include "quantize/calibrate.h"
#include "quantize/parts.h"
#include "quantize/write.h"

namespace qs::ui {
namespace {

namespace fs = std::filesystem;

class QuantTask {
    Q_DECLARE_TR_FUNCTIONS(QuantTask)
public:
    QuantTask(const Order& order, const Destination& destination, const OrderAdvance& advance)
        : order_(order),
          destination_(destination),
          advance_(advance),
          state_(std::make_shared<Order>(order)) {}

    Task make() {
        if (order_.converts()) addConversion();
        if (order_.calibrates) addCalibration();
        if (order_.goal == Order::Goal::Recipes) {
            addRecipes();
        } else if (order_.goal == Order::Goal::Gpu && !order_.machine) {
            return {.hint = tr("Looking for GPUs…")};
        } else if (order_.measurement) {
            addQuants({fitPlan(order_)}, [](const Order& order) { return std::vector{fitPlan(order)}; });
        } else {
            addMeasuring();
        }
        if (task_.steps.empty()) task_.hint = tr("Tick one recipe or several.");
        for (const package::PlannedFile& file : task_.files) {
            if (order_.matrix) refuseToOverwrite(order_.matrixPath, file.path);
        }
        return task_;
    }

private:
    using Plans = std::vector<quantize::Plan>;
    /// Changes the order to say what is done.
    using Work = std::function<std::vector<Made>(Order& order, const Progress& progress)>;

    void addStep(const QString& action, const QString& title, const Work& work) {
        task_.action = action;
        task_.steps.push_back({title, [work, state = state_, advance = advance_](const Progress& progress) {
                                   Order after = *state;
                                   std::vector<Made> made = work(after, progress);
                                   return StepResult{
                                       std::move(made),
                                       std::bind_front(advance, std::exchange(*state, after), after)};
                               }});
    }

    void addConversion() {
        const QString type = typeText(order_.source->convertsTo);
        const fs::path path = destination_.file('-' + type.toStdString());
        task_.files.push_back({path, order_.source->model->file->fileBytes()});
        addStep(tr("Convert"), tr("Convert to %1").arg(type), [path](Order& order, const Progress& progress) {
            const convert::Plan result =
                convert::convertFolder(order.source->path, path, order.source->convertsTo, progress);
            Source file = sourceOf(modelOf(gguf::File::open(path)));
            file.convertedFrom = order.source->path;
            order.source = std::make_shared<Source>(std::move(file));
            return std::vector<Made>{{.path = path,
                                      .bytes = result.bytes,
                                      .detail = tr("converted"),
                                      .notes = textsOf(result.notes)}};
        });
    }

    void addCalibration() {
        const fs::path path = destination_.file(".imatrix");
        task_.files.push_back({path, 0});
        addStep(tr("Calibrate"), tr("Calibrate on %1").arg(textName()),
                [path](Order& order, const Progress& progress) {
                    quantize::Calibration calibration =
                        quantize::calibrate(order.source->model->file, order.text.read(),
                                            {.preTokenizer = order.preTokenizer}, progress);
                    quantize::writeImportance(calibration.importance, path);
                    order.matrix = std::make_shared<quantize::Importance>(std::move(calibration.importance));
                    order.matrixPath = path;
                    order.calibrates = false;
                    return std::vector<Made>{{.path = path,
                                              .bytes = fs::file_size(path),
                                              .detail = tr("importance matrix"),
                                              .isModel = false,
                                              .notes = textsOf(calibration.notices)}};
                });
    }

    void addMeasuring() {
        quantize::requireReachable(order_.source->model->file, fitTarget(order_), planOptions(order_));
        task_.hint =
            tr("The model is run first, to learn what each tensor costs. You see the plan before the fit is "
               "written.");
        addStep(order_.converts() ? tr("Convert and measure") : tr("Measure"),
                tr("Measure on %1").arg(textName()), [](Order& order, const Progress& progress) {
                    order.measurement = std::make_shared<quantize::FitMeasurement>(
                        quantize::measureForFit(order.source->model->file,
                                                {.plan = planOptions(order),
                                                 .text = order.text.read(),
                                                 .preTokenizer = order.preTokenizer},
                                                progress));
                    return std::vector<Made>();
                });
    }

    void addRecipes() {
        const auto plansOf = [recipes = recipesFor(*order_.source)](const Order& order) {
            Plans plans;
            for (const quantize::Recipe* recipe : recipes) {
                if (order.recipes.contains(fromUtf8(recipe->name)))
                    plans.push_back(recipePlan(order, *recipe));
            }
            return plans;
        };
        const Plans plans = plansOf(order_);
        if (plans.empty()) return;
        addQuants(plans, plansOf);
        if (order_.converts()) task_.hint = tr("To convert only, untick every recipe.");
    }

    /// The plans are made again when their turn comes, with what the steps before have made.
    void addQuants(const Plans& expected, const std::function<Plans(const Order&)>& plansOf) {
        for (const quantize::Plan& plan : expected) {
            task_.files.push_back({destination_.file('-' + plan.name), plan.fileBytes()});
            if (task_.obstacle.isEmpty()) task_.obstacle = fromUtf8(plan.problem());
        }
        const QString title = expected.size() == 1 ? tr("Write %1").arg(fromUtf8(expected.front().name))
                                                   : tr("Write %1 quants").arg(expected.size());
        addStep(order_.converts()   ? tr("Convert and quantize")
                : order_.calibrates ? tr("Calibrate and quantize")
                                    : tr("Quantize"),
                title, [plansOf, destination = destination_](Order& order, const Progress& progress) {
                    std::vector<quantize::Output> outputs;
                    for (const quantize::Plan& plan : plansOf(order))
                        outputs.push_back({plan, destination.file('-' + plan.name)});
                    std::vector<Made> made;
                    for (const auto& file :
                         quantize::writePlans(*order.source->model->file, outputs, 0, progress)) {
                        made.push_back({file.path, file.bytes,
                                        tr("weight error %1 %").arg(valueText(100 * file.weightError, 2)),
                                        true, order.source->path});
                    }
                    return made;
                });
    }

    QString textName() const {
        return order_.text.name == bundledTextSource().name ? tr("the bundled text") : order_.text.name;
    }

    const Order& order_;
    const Destination& destination_;
    const OrderAdvance& advance_;
    std::shared_ptr<Order> state_;  ///< Handed from step to step.
    Task task_;
};

}  // namespace

Task quantTask(const Order& order, const Destination& destination, const OrderAdvance& advance) {
    return QuantTask(order, destination, advance).make();
}

}  // namespace qs::ui
