#pragma once

#include <QDialog>

#include "ask/endpoint.h"

class QLabel;
class QLineEdit;

namespace qs::ui {

class Lineup;
class Settings;

/// Adds a remote column. It remembers the address and the model, and never the key. It deletes itself.
class EndpointDialog : public QDialog {
    Q_OBJECT
public:
    EndpointDialog(Lineup& lineup, Settings& settings, QWidget* parent);

    void accept() override;

private:
    Lineup& lineup_;
    Settings& settings_;
    QLineEdit* address_;
    QLineEdit* model_;
    QLineEdit* key_;
    QLabel* problem_;
    QString warnedOf_;  ///< The address that the user was told is not encrypted.
};

}  // namespace qs::ui
