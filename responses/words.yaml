# Word lists for the templates' filters.
months: [січня, лютого, березня, квітня, травня, червня, липня, серпня, вересня, жовтня, листопада, грудня]
weekdays: [пн, вт, ср, чт, пт, сб, нд]
currencies: {UAH: грн, EUR: €, USD: $, GBP: £, PLN: zł}
