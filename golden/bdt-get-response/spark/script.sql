-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Paid` as
select *
from `Gifts`
where `Status_c` = 'Paid' and `Amount_c` > 7;

create or replace temporary view `Result__dll` as
select `Id_c` as `Id__c`
from `Paid`;
