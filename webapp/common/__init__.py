"""What every app's views share: middleware, rate limits, downloads and CSV."""
