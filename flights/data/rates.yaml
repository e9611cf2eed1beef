# Approximate hryvnias for one unit. To set your own, put rates.yaml in LELEKA_HOME: `date` and `EUR` are enough.
# EUR, USD and PLN are the National Bank of Ukraine's rates for this date, as RBC-Ukraine reported them. GBP, CHF, HUF
# and TRY are rounded from its rates of a week earlier (minfin.com.ua). CZK, RON and MDL are a model's estimates.
version: 1
date: 2026-01-02
EUR: 49.55
USD: 42.17
PLN: 11.71
GBP: 57
CHF: 53.5
HUF: 0.13
TRY: 0.98
CZK: 2.0
RON: 9.7
MDL: 2.5
