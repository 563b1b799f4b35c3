apiVersion: pots.example/v1
kind: Kiln
metadata:
  name: north
spec:
  celsius: 1200 # try 1500
---
apiVersion: v1
kind: Service
metadata:
  name: thermometer
spec:
  ports:
  - port: 80 # try "80"
    targetPort: http
