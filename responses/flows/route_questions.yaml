# Questions about routes, codes and aircraft.
answer:
  no_data:
    ground_service: Про наземний транспорт у мене даних немає. Шукайте розділ «Як дістатися» на сайті аеропорту.
    ground_fare: Цін на наземний транспорт я не знаю. Їх подають сайти аеропорту й перевізника.
    meal: Про харчування на борту в мене даних немає. Це вказано в умовах тарифу на сайті авіакомпанії.
    restriction: Умов тарифів я не знаю. Перевірте їх на сайті авіакомпанії перед оплатою.
    abbreviation: Цього позначення я не знаю. Його пояснить авіакомпанія, яка видала квиток.
    distance: Цієї відстані я не знаю, її покаже мапа. Можу сказати, скільки летіти між двома містами.
    airport: Цього я не знаю. Назвіть місто, і я перелічу його аеропорти.
    city: Цього я не знаю. Назвіть аеропорт або його код, і я скажу, де він.
    capacity: Цього я не знаю. Назвіть модель літака, наприклад Airbus A320, або маршрут.
  need_route: Щоб відповісти, мені потрібен маршрут. Запитайте ще раз і назвіть, звідки й куди.
  when: "{{ route }}, {{ trip }}"
  no_flights: "У розкладі немає рейсів {{ route }}."
  no_direct: Прямих рейсів немає, лише з пересадкою.
  airline: "{{ route }}: {{ airlines|map('airline')|listed }}."
  quantity: "{{ route }}: {{ count|plural('рейс', 'рейси', 'рейсів') }}."
  aircraft: "{{ route }}: {{ items|listed }}."
  schedule: "{{ route }}, час місцевий:"
  flight: >-
    • {{ leg.departs|weekday }}, {{ leg.departs|short_day }}: {{ leg.departs|clock }} → {{ leg.arrives|clock }}
    {{- leg|day_offset }}, {{ leg|flights }}
  more_flights: "І ще {{ count|plural('рейс', 'рейси', 'рейсів') }}."
  distance: "{{ route }} — близько {{ km }} км по прямій."
  duration: "Найшвидший переліт триває {{ leg.duration|duration }}."
  capacity: "{{ text }}: зазвичай від {{ count }} до {{ total }} місць, залежно від компонування салону."
  airports: "{{ place|in }}: {{ items|listed }}."
  one_airport: "{{ place|in }} один аеропорт, його код {{ code }}."
  no_airport: "{{ place|in }} немає пасажирського аеропорту."
  airport: "{{ code }} — це аеропорт {% if text %}{{ text }} {% endif %}{{ place|in }} ({{ place|country }})."
  city: "{{ code }} — це {{ place|name }} ({{ place|country }}), усі аеропорти міста."
  airline_code: "{{ code }} — це код авіакомпанії {{ airline|airline }}."
  aircraft_code: "{{ code }} — це {{ text }}."
