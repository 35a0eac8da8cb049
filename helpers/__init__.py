"""What the lessons need but do not teach: data, the stand-in model, metering, drawing, checking."""
