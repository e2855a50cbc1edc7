#include "explore/explore_page.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QTabWidget>

#include "common/filter_table.h"
#include "common/notice.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "common/workspace.h"
#include "explore/metadata_model.h"
#include "explore/tensor_model.h"
#include "explore/type_bar.h"

namespace qs::ui {

ExplorePage::ExplorePage(Workspace& workspace) : workspace_(workspace) {
    auto* problems = new Notice(u"problems"_qs, Notice::Dismissal::Never);
    connect(&workspace, &Workspace::currentChanged, this, [this, problems] {
        const ModelPtr& model = workspace_.current();
        if (!model || model->file->problems().empty()) return problems->hide();
        QStringList lines;
        for (const std::string& problem : model->file->problems()) lines << fromUtf8(problem);
        problems->say(lines.join(u'\n'));
    });

    auto* tabs = new QTabWidget;
    tabs->setAccessibleName(tr("Views of the file"));
    tabs->addTab(makeTensorsTab(), tr("Tensors"));
    tabs->addTab(makeMetadataTab(), tr("Metadata"));
    addAction(tr("&Filter"), QKeySequence::Find, this,
              [tabs] { tabs->currentWidget()->findChild<FilterTable*>()->focusFilter(); });

    QVBoxLayout* column = makeColumn(this, gap);
    column->addWidget(problems);
    column->addWidget(tabs, 1);
}

QWidget* ExplorePage::makeTensorsTab() {
    auto* tab = new QWidget;
    QVBoxLayout* column = makeColumn(tab);

    auto* bar = new TypeBar;
    QVBoxLayout* overview = addCard(column);
    overview->addWidget(makeLabel(tr("Bytes by type"), "heading"));
    overview->addWidget(bar);

    auto* tensors = new TensorModel(this);
    auto* table = new FilterTable(tensors, tr("Tensors"), {0, 12, 20, 8, 22});
    table->setObjectName("tensors");
    addCard(column, 1)->addWidget(table);

    connect(&workspace_, &Workspace::currentChanged, this, [this, bar, tensors, table] {
        bar->setModel(workspace_.current());
        tensors->setModel(workspace_.current());
        const int count = tensors->rowCount();
        table->setPlaceholder(count == 0   ? tr("This file holds no tensors")
                              : count == 1 ? tr("Filter 1 tensor")
                                           : tr("Filter %Ln tensors", nullptr, count));
    });
    return tab;
}

QWidget* ExplorePage::makeMetadataTab() {
    auto* tab = new QWidget;
    QHBoxLayout* row = makeRow(tab);

    auto* metadata = new MetadataModel(this);
    auto* table = new FilterTable(metadata, tr("Metadata"), {42, 14, 0});
    table->setObjectName("metadata");
    addCard(row, 2)->addWidget(table);

    QLabel* key = makeParagraph({}, "heading");
    key->setFont(fixedFont());
    key->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QLabel* type = makeParagraph({}, "muted");
    auto* value = new QPlainTextEdit;
    value->setObjectName("metadataValue");
    value->setAccessibleName(tr("Value of the selected key"));
    value->setReadOnly(true);
    value->setFont(fixedFont());
    setRole(value, "code");
    QPushButton* copy = makeButton(tr("Copy"), "link");
    connect(copy, &QPushButton::clicked, this,
            [value] { QGuiApplication::clipboard()->setText(value->toPlainText()); });

    QHBoxLayout* facts = makeRow();
    facts->addWidget(type, 1);
    facts->addWidget(copy);
    QVBoxLayout* pane = addCard(row, 1);
    pane->addWidget(key);
    pane->addLayout(facts);
    pane->addWidget(value, 1);

    const auto showRow = [=](int index) {
        const auto cell = [&](int column) { return metadata->index(index, column).data().toString(); };
        const bool chosen = index >= 0;
        key->setText(chosen ? shortened(cell(MetadataModel::Key), 200) : tr("No key selected"));
        type->setText(chosen ? cell(MetadataModel::Type) : tr("Select a row to see its whole value."));
        value->setPlainText(chosen ? metadata->fullText(index) : QString());
        copy->setVisible(chosen);
    };
    connect(table, &FilterTable::currentRowChanged, this, showRow);
    connect(&workspace_, &Workspace::currentChanged, this, [this, metadata, table, showRow] {
        metadata->setModel(workspace_.current());
        const int count = metadata->rowCount();
        table->setPlaceholder(count == 0   ? tr("This file holds no metadata")
                              : count == 1 ? tr("Filter 1 key")
                                           : tr("Filter %Ln keys", nullptr, count));
        showRow(-1);
        table->selectFirstRow();
    });
    return tab;
}

}  // namespace qs::ui
