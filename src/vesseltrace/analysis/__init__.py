"""One photograph through the three stages: predict, trace and measure."""
