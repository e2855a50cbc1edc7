#include "compare/ask/endpoint_dialog.h"

#include <QFormLayout>
#include <QLineEdit>

#include "common/settings.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/lineup.h"

namespace qs::ui {
namespace {

constexpr const char* addressKey = "endpointAddress";
constexpr const char* modelKey = "endpointModel";
constexpr size_t mostEndpoints = 4;

QLineEdit* addField(QFormLayout* form, const QString& name, const QString& placeholder) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    field->setPlaceholderText(placeholder);
    form->addRow(makeLabel(name), field);
    return field;
}

}  // namespace

EndpointDialog::EndpointDialog(Lineup& lineup, Settings& settings, QWidget* parent)
    : QDialog(parent), lineup_(lineup), settings_(settings), problem_(makeParagraph({}, "caution")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Remote endpoint"));
    auto* form = new QFormLayout;
    address_ = addField(form, tr("Address"), u"http://localhost:8080/v1"_qs);
    model_ = addField(form, tr("Model"), tr("The first that it lists"));
    key_ = addField(form, tr("Key"), tr("If it needs one"));
    key_->setEchoMode(QLineEdit::Password);
    address_->setText(settings.value(addressKey).toString());
    model_->setText(settings.value(modelKey).toString());

    QPushButton* cancel = makeButton(tr("Cancel"));
    QPushButton* add = makeButton(tr("Add"), "primary");
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(add, &QPushButton::clicked, this, &QDialog::accept);
    QHBoxLayout* buttons = makeRow(nullptr, 0, 8);
    buttons->addStretch();
    buttons->addWidget(cancel);
    buttons->addWidget(add);

    QVBoxLayout* column = makeColumn(this, 2 * gap);
    column->addWidget(
        makeParagraph(tr("A server with OpenAI's API, such as vLLM or llama-server, can join Ask all and "
                         "suites. It is sent "
                         "what you ask there, and nothing else. The key is kept only until you quit."),
                      "muted"));
    column->addLayout(form);
    column->addWidget(problem_);
    column->addStretch();
    column->addLayout(buttons);
    add->setDefault(true);
    resize(480, 300);
}

void EndpointDialog::accept() {
    std::vector<ask::Endpoint> endpoints = lineup_.endpoints();
    if (endpoints.size() == mostEndpoints)
        return problem_->setText(
            tr("At most %1 endpoints can take part. Remove one first.").arg(mostEndpoints));
    try {
        endpoints.emplace_back(address_->text().toStdString(), model_->text().toStdString(),
                               key_->text().toStdString());
    } catch (const Error& error) {
        return problem_->setText(fromUtf8(error.what()));
    }
    const QString address = fromUtf8(endpoints.back().address());
    if (endpoints.back().exposesKey() && std::exchange(warnedOf_, address) != address) {
        return problem_->setText(
            tr("With http://, others on the network can read the key. Use https://, or press Add again."));
    }
    settings_.setValue(addressKey, address);
    settings_.setValue(modelKey, fromUtf8(endpoints.back().model()));
    lineup_.setEndpoints(std::move(endpoints));
    QDialog::accept();
}

}  // namespace qs::ui
